#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s; // NOLINT(readability-identifier-naming): zlib's.

namespace heddle {

/// Reads the lines of a UTF-8 file, plain or gzipped. Failures throw Error, with the file's name.
class LineReader {
public:
  explicit LineReader(const std::filesystem::path &path);

  /// Reads a line without its LF or CRLF, or a byte order mark. Returns false after the last.
  bool read(std::string &line);
  [[nodiscard]] std::int64_t linesRead() const { return count; }

private:
  bool refill();
  void check(const std::string &line, bool terminated) const;

  std::string name;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s *)> file;
  std::string buffer;
  std::size_t consumed = 0;
  std::int64_t count = 0;
};

} // namespace heddle
