// A zip archive in memory, some of whose members are to be replaced.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::runtime {

constexpr std::size_t maxZipMembers = 50'000;

class ZipArchive {
public:
  /// Checks every member's checksum, and that together they unpack to at most maxDocumentBytes.
  /// Throws MalformedDocument.
  explicit ZipArchive(std::string bytes);

  [[nodiscard]] const std::string &bytes() const { return archive; }
  /// A member's index. As in Office's packages, the case of ASCII letters does not matter.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  [[nodiscard]] std::string unpack(std::size_t member) const;
  /// The archive with new contents for some members. The others are copied without being packed
  /// again, and all keep their order, names, dates and attributes.
  [[nodiscard]] std::string with(const std::map<std::size_t, std::string> &contents) const;

private:
  std::string archive, comment;
  /// Where each member is in the archive's directory.
  std::vector<std::uint64_t> places;
  std::map<std::string, std::size_t> membersByName;
};

} // namespace heddle::runtime
