#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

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
  std::unique_ptr<std::FILE, int (*)(std::FILE *)> file;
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

} // namespace heddle
