#pragma once

#include "runtime/support/Transcoder.h"
#include "runtime/training/data/ByteReader.h"

#include <cstdint>

namespace heddle {

/// Reads the lines of a file in UTF-8, or in UTF-16 with a byte order mark, plain or packed.
/// Failures throw Error, with the file's name.
class LineReader {
public:
  explicit LineReader(const std::filesystem::path &path) : bytes(path) {}

  /// Reads a line in UTF-8, without its LF or CRLF or a byte order mark. Returns false after the
  /// last.
  bool read(std::string &line);
  [[nodiscard]] std::int64_t linesRead() const { return count; }

private:
  bool refill();
  void check(const std::string &line, bool terminated) const;

  ByteReader bytes;
  runtime::Transcoder transcoder;
  std::string_view unread;
  bool ended = false;
  std::int64_t count = 0;
};

} // namespace heddle
