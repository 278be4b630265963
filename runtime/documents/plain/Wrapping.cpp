#include "runtime/documents/plain/Wrapping.h"

namespace heddle::runtime {

std::vector<std::string_view> viewLines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t end; (end = text.find_first_of("\r\n")) != std::string_view::npos;) {
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
  }
  lines.push_back(text);
  return lines;
}

std::string_view stripEnds(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

std::size_t columnsOfCharacter(char32_t c) {
  static constexpr std::pair<char32_t, char32_t> wide[] = {
      {0x1100, 0x115f}, {0x2e80, 0xa4cf},   {0xac00, 0xd7a3},  {0xf900, 0xfaff},
      {0xff01, 0xff60}, {0x1f300, 0x1faff}, {0x20000, 0x3ffff}};
  if (c < 0x80)
    return 1;
  if (isMark(c))
    return 0;
  const auto holds = [c](const auto &range) { return c >= range.first && c <= range.second; };
  return std::ranges::any_of(wide, holds) ? 2 : 1;
}

std::size_t columnsOfText(Text text) {
  std::size_t columns = 0;
  for (const char32_t c : text)
    columns += c == '\t' ? 8 - columns % 8 : columnsOfCharacter(c);
  return columns;
}

bool mayBreakBetween(char32_t before, char32_t after) {
  // Thai and its neighbours break only between words, which takes a dictionary to find.
  const auto isIdeographic = [](char32_t c) { return c >= 0x2e80 && isUnspaced(c); };
  return isIdeographic(after) && (isIdeographic(before) || isOneOf(before, U"、。，！？；：」）"));
}

bool endsWithStop(Text line) {
  const std::size_t end =
      skipBack(line, line.size(), [](char32_t c) { return isOneOf(c, U"\"'”’“»«)]」』） "); });
  return isOneOf(at(line, end - 1), U".!?:…。！？：؟۔।");
}

bool hasColumnGap(Text line) {
  // Typists put two spaces after a sentence.
  for (std::size_t i = 0; (i = line.find(U"  ", i)) != Text::npos; i += 2) {
    const std::size_t from = i - std::min<std::size_t>(i, 3);
    if (at(line, i + 2) == ' ' || !endsWithStop(line.substr(from, i - from)))
      return true;
  }
  return isOneOf('\t', line);
}

bool areCommands(Text line, Text next) {
  const std::size_t space = line.find(' ');
  return space != Text::npos && next.starts_with(line.substr(0, space + 1)) &&
         (next.find(U" -") != Text::npos || next.find_first_of(U"[</=") != Text::npos);
}

bool continuesSentence(Text line, Text next) {
  const char32_t first = at(next, 0);
  return !endsWithStop(line) && isLetter(first) && !isUpper(first);
}

std::size_t columnsOfFirstWord(Text next) {
  std::size_t end = 1;
  while (end < next.size() && next[end] != ' ' && !mayBreakBetween(next[end - 1], next[end]))
    ++end;
  return columnsOfText(next.substr(0, end));
}

} // namespace heddle::runtime
