#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;    // NOLINT(readability-identifier-naming): zlib's.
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
  /// zlib unpacks its own format, and passes any other through.
  std::string_view readThroughZlib();
  std::string_view unpack();

  std::string label;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s *)> file;
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s *)> zstd;
  std::string block, unpacked;
  /// What Zstandard is yet to be given of `block`.
  std::string_view pending;
  bool begun = false, insideFrame = false;
};

} // namespace heddle
