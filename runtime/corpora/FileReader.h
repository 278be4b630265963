// Reads the files of a corpus, which may be compressed, as blocks of bytes or as lines.
#pragma once

#include "runtime/support/Files.h"
#include "runtime/text/LineSplitter.h"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's.
struct ZSTD_DCtx_s; // NOLINT(readability-identifier-naming): Zstandard's.

namespace heddle {

/// Reads a file in blocks, and unpacks it if it begins as gzip or Zstandard does. Failures throw
/// Error, with the file's name.
class ByteReader {
public:
  explicit ByteReader(const std::filesystem::path &path);

  /// The next bytes, which last until the next call. They are empty only at the end.
  std::string_view read();
  [[nodiscard]] const std::string &name() const { return label; }

private:
  std::string_view readFile();
  std::string_view readGzip();
  std::string_view readZstd();

  std::string label;
  runtime::Stream file;
  std::unique_ptr<z_stream_s, void (*)(z_stream_s *)> gzip;
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s *)> zstd;
  std::string block, unpacked;
  /// The part of `block` that is yet to be unpacked.
  std::string_view pending;
  /// Both formats join any number of whole streams: gzip's members, and Zstandard's frames.
  bool insideStream = false;
  int wholeMembers = 0;
  bool begun = false;
};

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
  void check(const runtime::Line &line) const;

  ByteReader bytes;
  /// No line is too long to read. It is the dataset that drops a long pair, and counts it.
  runtime::LineSplitter splitter{SIZE_MAX};
  /// The lines that the last block completed, and how many of them have been read.
  std::vector<runtime::Line> pending;
  std::size_t taken = 0;
  bool ended = false;
  std::int64_t count = 0;
};

} // namespace heddle
