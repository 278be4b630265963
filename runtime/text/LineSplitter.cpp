#include "runtime/text/LineSplitter.h"

#include <utility>

namespace heddle::runtime {
namespace {

constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";

} // namespace

std::vector<Line> LineSplitter::feed(std::string_view bytes) {
  return split(transcoder.feed(bytes));
}

std::vector<Line> LineSplitter::finish() {
  std::vector<Line> lines = split(transcoder.finish());
  if (!current.empty() && current != byteOrderMark)
    lines.push_back(takeLine(/*hasNewline=*/false));
  return lines;
}

std::vector<Line> LineSplitter::split(std::string_view text) {
  std::vector<Line> lines;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find('\n'));
    const bool hasNewline = part.size() < text.size();
    text.remove_prefix(part.size() + (hasNewline ? 1 : 0));

    if (skipping) {
      skipping = !hasNewline;
    } else if (current.size() + part.size() > limit) {
      current = part.ends_with('\r') && hasNewline ? "\r" : "";
      lines.emplace_back(takeLine(hasNewline)).overflowed = true;
      skipping = !hasNewline;
    } else {
      current += part;
      if (hasNewline)
        lines.push_back(takeLine(hasNewline));
    }
  }
  return lines;
}

Line LineSplitter::takeLine(bool hasNewline) {
  std::string text = std::exchange(current, {});
  // On any line, since files get concatenated.
  if (text.starts_with(byteOrderMark))
    text.erase(0, byteOrderMark.size());
  // A file that was converted to CRLF twice has two CRs.
  const std::size_t end = text.find_last_not_of('\r') + 1;
  std::string ending = text.substr(end) + (hasNewline ? "\n" : "");
  text.resize(end);
  return {.number = ++count, .text = std::move(text), .ending = std::move(ending)};
}

} // namespace heddle::runtime
