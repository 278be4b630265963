#include "runtime/documents/web/HeadingAnchors.h"

#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

#include <charconv>

namespace heddle::runtime::markup {
namespace {

/// The text as a reader sees it, but for some punctuation, which no anchor has anyway.
std::string visibleText(const Passage &passage, Range range) {
  std::string text;
  for (std::size_t i = range.begin; i < range.end; ++i) {
    const Token &token = passage.tokens[i];
    const std::string_view source = token.range.of(passage.source);
    if (token.syntax == Syntax::Image)
      i = std::max(i, token.partner);
    else if (token.syntax == Syntax::Text || token.syntax == Syntax::Space)
      text += token.text;
    else if (token.syntax == Syntax::Extension ||
             (token.syntax == Syntax::Verbatim && token.role != Role::Anchor))
      text += source;
  }
  return text;
}

std::vector<std::string> headingsOf(const Passage &passage, bool isHeading) {
  if (isHeading)
    return {visibleText(passage, {0, passage.tokens.size()})};
  std::vector<std::string> headings;
  std::size_t opening = nowhere;
  for (std::size_t i = 0; i < passage.tokens.size(); ++i) {
    const Token &tag = passage.tokens[i];
    if (tag.syntax == Syntax::Text || !isListed(tag.text, "h1 h2 h3 h4 h5 h6"))
      continue;
    if (tag.syntax == Syntax::EndTag && opening != nowhere)
      headings.push_back(visibleText(passage, {opening, i}));
    opening = tag.syntax == Syntax::StartTag ? i : nowhere;
  }
  return headings;
}

/// A heading's words in lower case, with "-" for each space, and a number if it is a repeat.
std::string anchorOf(std::string_view heading, std::unordered_map<std::string, int> &counts) {
  std::string base;
  for (const char32_t c : decodeUtf8(heading))
    if (isAlphanumeric(c) || isOneOf(c, U" -_") || (isMark(c) && c != 0x200b && c != 0x200d))
      appendUtf8(base, c == ' ' ? '-' : toLower(c));
  std::string anchor = base;
  while (counts.contains(anchor))
    anchor = fmt::format("{}-{}", base, ++counts[base]);
  counts[anchor] = 0;
  return anchor;
}

std::string decodeFragment(std::string_view fragment) {
  std::string bytes;
  for (std::size_t i = 0; i < fragment.size(); ++i) {
    const char *digits = fragment.data() + i + 1;
    unsigned char byte = 0;
    const bool isEscape = fragment[i] == '%' && i + 2 < fragment.size() &&
                          std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    bytes += isEscape ? static_cast<char>(byte) : fragment[i];
    i += isEscape ? 2 : 0;
  }
  return encodeUtf8(inLowerCase(decodeUtf8(bytes)));
}

} // namespace

void HeadingAnchors::add(const Passage &source, const Passage &target, bool isHeading) {
  const std::vector<std::string> before = headingsOf(source, isHeading),
                                 after = headingsOf(target, isHeading);
  for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
    const std::string from = anchorOf(before[i], sourceCounts),
                      to = anchorOf(after[i], targetCounts);
    if (from != to && !from.empty())
      translated.emplace(from, to);
  }
}

std::vector<Edit> HeadingAnchors::editsFor(const Passage &passage) const {
  std::vector<Edit> edits;
  for (const Range fragment : passage.fragments)
    if (const auto found = translated.find(decodeFragment(fragment.of(passage.source)));
        found != translated.end())
      edits.push_back({fragment.begin, fragment.end, found->second});
  return edits;
}

} // namespace heddle::runtime::markup
