#include "runtime/formats/LineReader.h"

#include "runtime/core/Error.h"
#include "runtime/text/Utf8.h"

#include <algorithm>

namespace heddle {

bool LineReader::read(std::string &line) {
  constexpr std::string_view byteOrderMark = "\ufeff";
  line.clear();
  bool terminated = false;
  while (!terminated && refill()) {
    const std::size_t end = std::min(unread.find('\n'), unread.size());
    line.append(unread.substr(0, end));
    terminated = end < unread.size();
    unread.remove_prefix(std::min(end + 1, unread.size()));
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
  while (unread.empty() && !ended) {
    const std::string_view block = bytes.read();
    ended = block.empty();
    try {
      unread = ended ? transcoder.finish() : transcoder.feed(block);
    } catch (const Error &error) {
      throw Error("{}: {}", bytes.name(), error.what());
    }
  }
  return !unread.empty();
}

void LineReader::check(const std::string &line, bool terminated) const {
  if (line.find('\0') != std::string::npos)
    throw Error("{}, line {}: a NUL byte, as in UTF-16 without a byte order mark or a binary file; "
                "UTF-8 text would do",
                bytes.name(), count);
  if (std::string copy = line; runtime::repairUtf8(copy))
    throw Error("{}, line {}: invalid UTF-8; save the file as UTF-8, or convert it, as with: iconv "
                "-f WINDOWS-1252 -t UTF-8",
                bytes.name(), count);
  // Elsewhere a CR is only a space: crawled corpora have them in the middle of sentences.
  if (count == 1 && !terminated && line.find('\r') != std::string::npos)
    throw Error("{} ends its lines with CR alone; LF or CRLF would do", bytes.name());
}

} // namespace heddle
