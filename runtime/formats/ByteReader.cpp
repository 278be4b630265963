#include "runtime/formats/ByteReader.h"

#include "runtime/core/Error.h"

#include <zlib.h>
#include <zstd.h>

#include <cerrno>
#include <cstring>

namespace heddle {
namespace {

constexpr int blockSize = 64 << 10;

/// A parallel compressor begins with a frame to skip.
bool isZstd(std::string_view start) {
  return start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("\x50\x2a\x4d\x18");
}

void refuseOtherContainers(const std::string &name, std::string_view start) {
  static constexpr std::pair<std::string_view, const char *> containers[] = {
      {"PK\3\4", "a zip archive or a workbook"},
      {"\xd0\xcf\x11\xe0", "an Office document"},
      {"PAR1\x15", "a Parquet file"},
      {"\xfd\x37zXZ", "packed with xz"},
      {"BZh91AY", "packed with bzip2"}};
  for (const auto &[magic, what] : containers)
    if (start.starts_with(magic))
      throw Error("{} is {}; unpack or export it as text, which may be plain, .gz or .zst", name,
                  what);
}

} // namespace

ByteReader::ByteReader(const std::filesystem::path &path)
    : label(path.string()), file(gzopen(path.c_str(), "rbe"), gzclose),
      zstd(nullptr, ZSTD_freeDCtx) {
  if (!file)
    throw Error("cannot read {}: {}", label, std::strerror(errno));
}

std::string_view ByteReader::read() {
  if (zstd)
    return unpack();
  const std::string_view bytes = readThroughZlib();
  if (std::exchange(begun, true))
    return bytes;
  refuseOtherContainers(label, bytes);
  if (!isZstd(bytes))
    return bytes;
  zstd.reset(ZSTD_createDCtx());
  if (!zstd)
    throw std::bad_alloc();
  pending = bytes;
  return unpack();
}

std::string_view ByteReader::readThroughZlib() {
  block.resize(blockSize);
  const int size = gzread(file.get(), block.data(), blockSize);
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO)
    throw Error("cannot read {}: {}", label, std::strerror(errno));
  if (size < 0)
    throw Error("{} is damaged: its gzip data is invalid", label);
  if (size == 0 && status == Z_BUF_ERROR)
    throw Error("{} is truncated: its gzip data breaks off", label);
  return {block.data(), static_cast<std::size_t>(size)};
}

std::string_view ByteReader::unpack() {
  unpacked.resize(blockSize);
  ZSTD_outBuffer out{unpacked.data(), unpacked.size(), 0};
  while (out.pos == 0) {
    if (pending.empty())
      pending = readThroughZlib();
    if (pending.empty() && !insideFrame)
      break;
    ZSTD_inBuffer in{pending.data(), pending.size(), 0};
    const std::size_t status = ZSTD_decompressStream(zstd.get(), &out, &in);
    if (ZSTD_isError(status) != 0)
      throw Error("{} is damaged, or its Zstandard data cannot be read: {}", label,
                  ZSTD_getErrorName(status));
    insideFrame = status != 0;
    if (pending.empty() && out.pos == 0 && insideFrame)
      throw Error("{} is truncated: its Zstandard data breaks off", label);
    pending.remove_prefix(in.pos);
  }
  return {unpacked.data(), out.pos};
}

} // namespace heddle
