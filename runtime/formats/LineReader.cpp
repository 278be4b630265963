#include "runtime/formats/LineReader.h"

#include "runtime/core/Error.h"
#include "runtime/text/Utf8.h"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace heddle {
namespace {

constexpr int blockSize = 64 << 10;
constexpr std::string_view byteOrderMark = "\ufeff";

} // namespace

LineReader::LineReader(const std::filesystem::path &path)
    : name(path.string()), file(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file)
    throw Error("cannot read {}: {}", name, std::strerror(errno));
}

bool LineReader::read(std::string &line) {
  line.clear();
  bool terminated = false;
  while (!terminated && (consumed < buffer.size() || refill())) {
    const std::size_t end = std::min(buffer.find('\n', consumed), buffer.size());
    line.append(buffer, consumed, end - consumed);
    terminated = end < buffer.size();
    consumed = end + 1;
  }
  // On any line, since files that were joined with `cat` keep theirs.
  if (line.starts_with(byteOrderMark))
    line.erase(0, byteOrderMark.size());
  if (line.empty() && !terminated)
    return false;

  while (line.ends_with('\r'))
    line.pop_back();
  ++count;
  check(line, terminated);
  return true;
}

bool LineReader::refill() {
  buffer.resize(blockSize);
  const int size = gzread(file.get(), buffer.data(), blockSize);
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO)
    throw Error("cannot read {}: {}", name, std::strerror(errno));
  if (size < 0)
    throw Error("{} is damaged: its gzip data is invalid after {} lines", name, count);
  if (size == 0 && status == Z_BUF_ERROR)
    throw Error("{} is truncated: its gzip data breaks off after {} lines", name, count);
  buffer.resize(size);
  consumed = 0;
  return size > 0;
}

void LineReader::check(const std::string &line, bool terminated) const {
  if (count == 1 && (line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff")))
    throw Error("{} is UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`", name);
  if (line.find('\0') != std::string::npos)
    throw Error("{}, line {}: a NUL byte, as in UTF-16 or a binary file; UTF-8 text, plain or "
                "gzipped, would do",
                name, count);
  if (std::string copy = line; runtime::repairUtf8(copy))
    throw Error("{}, line {}: invalid UTF-8; convert the file with iconv", name, count);
  // Elsewhere a CR is only a space: crawled corpora have them in the middle of sentences.
  if (count == 1 && !terminated && line.find('\r') != std::string::npos)
    throw Error("{} ends its lines with CR alone; LF or CRLF would do", name);
}

} // namespace heddle
