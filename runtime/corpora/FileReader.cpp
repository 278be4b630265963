#include "runtime/corpora/FileReader.h"

#include "runtime/support/Error.h"
#include "runtime/support/Utf8.h"

#include <zlib.h>
#include <zstd.h>

#include <cerrno>
#include <cstring>
#include <utility>

namespace heddle {
namespace {

constexpr int blockSize = 64 << 10;

/// The second magic number is that of a skippable frame, with which pzstd begins its files.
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

void closeGzip(z_stream *stream) {
  inflateEnd(stream);
  delete stream;
}

} // namespace

ByteReader::ByteReader(const std::filesystem::path &path)
    : label(path.string()), file(runtime::openToRead(path)), gzip(nullptr, closeGzip),
      zstd(nullptr, ZSTD_freeDCtx) {}

std::string_view ByteReader::read() {
  if (std::exchange(begun, true)) {
    if (gzip)
      return readGzip();
    return zstd ? readZstd() : readFile();
  }

  std::string_view start = pending = readFile();
  if (start.starts_with("\x1f\x8b")) {
    constexpr int withGzipHeader = 16;
    gzip.reset(new z_stream{});
    if (inflateInit2(gzip.get(), MAX_WBITS + withGzipHeader) != Z_OK)
      throw std::bad_alloc();
    start = readGzip();
  } else if (isZstd(start)) {
    zstd.reset(ZSTD_createDCtx());
    if (!zstd)
      throw std::bad_alloc();
    start = readZstd();
  }
  refuseOtherContainers(label, start);
  return start;
}

std::string_view ByteReader::readFile() {
  block.resize(blockSize);
  const std::size_t size = std::fread(block.data(), 1, block.size(), file.get());
  if (std::ferror(file.get()) != 0)
    throw Error("cannot read {}: {}", label, std::strerror(errno));
  return {block.data(), size};
}

// zlib's own gzread takes whatever follows a member for the end of the file, unless it begins as
// another member does. Damage there would lose the rest without a word.
std::string_view ByteReader::readGzip() {
  unpacked.resize(blockSize);
  gzip->next_out = reinterpret_cast<Bytef *>(unpacked.data());
  gzip->avail_out = blockSize;
  while (gzip->avail_out > 0) {
    if (pending.empty())
      pending = readFile();
    if (pending.empty() && !insideStream)
      break;
    gzip->next_in = reinterpret_cast<Bytef *>(block.data() + (pending.data() - block.data()));
    gzip->avail_in = pending.size();
    const int status = inflate(gzip.get(), Z_NO_FLUSH);
    pending.remove_prefix(pending.size() - gzip->avail_in);
    if (status == Z_BUF_ERROR)
      throw Error("{} is truncated: its gzip data breaks off", label);
    if (status != Z_OK && status != Z_STREAM_END)
      throw Error("{} is damaged: member {} of its gzip data is invalid ({})", label,
                  wholeMembers + 1, gzip->msg != nullptr ? gzip->msg : zError(status));
    insideStream = status == Z_OK;
    if (!insideStream) {
      ++wholeMembers;
      inflateReset(gzip.get());
    }
  }
  return {unpacked.data(), unpacked.size() - gzip->avail_out};
}

std::string_view ByteReader::readZstd() {
  unpacked.resize(blockSize);
  ZSTD_outBuffer out{unpacked.data(), unpacked.size(), 0};
  while (out.pos == 0) {
    if (pending.empty())
      pending = readFile();
    if (pending.empty() && !insideStream)
      break;
    ZSTD_inBuffer in{pending.data(), pending.size(), 0};
    const std::size_t status = ZSTD_decompressStream(zstd.get(), &out, &in);
    if (ZSTD_isError(status) != 0)
      throw Error("{} is damaged, or its Zstandard data cannot be read: {}", label,
                  ZSTD_getErrorName(status));
    insideStream = status != 0;
    if (pending.empty() && out.pos == 0 && insideStream)
      throw Error("{} is truncated: its Zstandard data breaks off", label);
    pending.remove_prefix(in.pos);
  }
  return {unpacked.data(), out.pos};
}

bool LineReader::read(std::string &line) {
  line.clear();
  while (taken == pending.size()) {
    if (ended)
      return false;
    const std::string_view block = bytes.read();
    ended = block.empty();
    pending = ended ? splitter.finish() : splitter.feed(block);
    taken = 0;
  }
  runtime::Line &next = pending[taken++];
  check(next);
  count = next.number;
  line = std::move(next.text);
  return true;
}

void LineReader::check(const runtime::Line &line) const {
  if (const auto fault = runtime::findEncodingFault(line.text))
    throw Error("{}, line {}: {}", bytes.name(), line.number, *fault);
  // In a file that has any LF, a CR is only a space: crawled corpora have them inside sentences.
  if (line.number == 1 && !line.ending.ends_with('\n') && line.text.find('\r') != std::string::npos)
    throw Error("{} ends its lines with CR alone; LF or CRLF would do", bytes.name());
}

} // namespace heddle
