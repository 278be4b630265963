#include "runtime/text/LineSplitter.h"

#include "runtime/core/Error.h"

namespace heddle::runtime {
namespace {

constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";

/// By its byte-order mark or, failing that, by two Latin letters with a zero byte each.
bool looksLikeUtf16(std::string_view start) {
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff"))
    return true;
  const auto zero = [&](int i) { return start[i] == '\0'; };
  return start.size() >= 4 && zero(0) != zero(1) && zero(0) == zero(2) && zero(1) == zero(3);
}

} // namespace

std::vector<Line> LineSplitter::feed(std::string_view bytes) {
  std::vector<Line> lines;
  for (auto end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
    append(bytes.substr(0, end));
    lines.push_back(takeLine());
    bytes.remove_prefix(end + 1);
  }
  append(bytes);
  return lines;
}

std::vector<Line> LineSplitter::finish() {
  if (!current.overflowed && (current.text.empty() || current.text == byteOrderMark))
    return {};
  return {takeLine()};
}

void LineSplitter::append(std::string_view bytes) {
  if (current.overflowed)
    return;
  current.text += bytes;
  if (atStart && looksLikeUtf16(current.text))
    throw Error("the input is UTF-16; convert it to UTF-8, as with: iconv -f UTF-16 -t UTF-8");
  if (current.text.size() > maxBytes)
    current = {.text = {}, .overflowed = true};
}

Line LineSplitter::takeLine() {
  atStart = false;
  Line line = std::exchange(current, {});
  // On any line, since files get concatenated.
  if (line.text.starts_with(byteOrderMark))
    line.text.erase(0, byteOrderMark.size());
  if (line.text.ends_with('\r'))
    line.text.pop_back();
  return line;
}

} // namespace heddle::runtime
