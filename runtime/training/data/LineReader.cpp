#include "runtime/training/data/LineReader.h"

#include "runtime/support/Error.h"
#include "runtime/support/Utf8.h"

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
    unread = ended ? transcoder.finish() : transcoder.feed(block);
  }
  return !unread.empty();
}

void LineReader::check(const std::string &line, bool terminated) const {
  if (const auto fault = runtime::findEncodingFault(line))
    throw Error("{}, line {}: {}", bytes.name(), count, *fault);
  // Elsewhere a CR is only a space: crawled corpora have them in the middle of sentences.
  if (count == 1 && !terminated && line.find('\r') != std::string::npos)
    throw Error("{} ends its lines with CR alone; LF or CRLF would do", bytes.name());
}

} // namespace heddle
