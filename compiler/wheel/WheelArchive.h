#pragma once

#include "runtime/support/Scratch.h"

#include <cstdint>
#include <filesystem>
#include <istream>
#include <memory>
#include <string>
#include <string_view>

namespace heddle {

/// A zip archive that lists its members' hashes in a RECORD, as a wheel does. It is written beside
/// `output`, and replaces that on `commit`. Its bytes depend on nothing but its members' names and
/// contents. Each member function throws Error.
class WheelArchive {
public:
  explicit WheelArchive(const std::filesystem::path &output);

  /// No name may have a comma, a quotation mark or a line break, as RECORD does not quote them.
  void addText(const std::string &name, const std::string &text);
  void addFile(const std::string &name, const std::filesystem::path &file);
  /// Adds an executable file, uncompressed: weights would shrink by little, and slowly.
  void addLibrary(const std::string &name, const std::filesystem::path &file);
  /// Adds the RECORD under that name, and puts the archive in its place.
  void commit(const std::string &recordName);

private:
  /// Copies `size` bytes, a block at a time.
  void add(const std::string &name, std::istream &contents, uint64_t size, bool isLibrary);
  void check(bool succeeded) const;

  std::filesystem::path output;
  Scratch folder;
  std::unique_ptr<void, int (*)(void *)> zip;
  std::string record;
};

} // namespace heddle
