#include "runtime/text/ProtectedText.h"

#include "runtime/text/LineSplitter.h"
#include "runtime/text/Patterns.h"
#include "runtime/text/StandIns.h"
#include "runtime/text/Utf8.h"

namespace heddle::runtime {
namespace {

static_assert(LineSplitter::maxBytes <= std::size_t{1} << atomIndexBits);

/// Longer than any word in a dictionary, so it is a key, a hash or the like.
constexpr std::size_t longestWord = 80;
/// A raised or lowered number belongs to a unit or a formula (km², CO₂), but is a footnote's mark
/// after anything longer.
constexpr std::ptrdiff_t longestUnit = 3;

struct Span {
  std::size_t length;
  SpanKind kind;
};

/// The length of the word that `text` begins with, or 0. Without spaces, each letter is one.
std::size_t wordLength(Text text) {
  if (isUnspaced(text.front()))
    return skip(text, 1, isMark);
  std::ptrdiff_t letters = 0;
  return skip(text, 0, [&](char32_t c) {
    const CharacterClass kind = classOf(c);
    letters += kind == CharacterClass::Letter ? 1 : 0;
    return kind == CharacterClass::Letter || kind == CharacterClass::Digit ||
           kind == CharacterClass::Mark ||
           (kind == CharacterClass::Numeral && letters <= longestUnit);
  });
}

Span nextSpan(Text rest, char32_t previous, const ProtectedText::Readable &isReadable) {
  if (isSpace(rest.front()))
    return {1, SpanKind::None};
  if (const std::size_t length = patterns::emoji(rest))
    return {length, SpanKind::Emoji};
  // As in "don`t".
  if (rest.front() == U'`' && isAlphanumeric(previous) && !isUnspaced(previous))
    return {1, isReadable(rest.substr(0, 1)) ? SpanKind::None : SpanKind::Sign};
  if (const std::size_t length = patterns::markup(rest))
    return {length, SpanKind::Markup};
  // As in "a 5%-point rise".
  const bool isPercentage = rest.front() == U'%' && isDigit(previous);
  if (const std::size_t length = isPercentage ? 0 : patterns::placeholder(rest))
    return {length, SpanKind::Verbatim};
  // As in "and/or/neither".
  const bool inWord = isAlphanumeric(previous) && !isUnspaced(previous);
  if (const std::size_t length = inWord ? 0 : patterns::address(rest))
    return {length, SpanKind::Verbatim};

  const Text word = rest.substr(0, wordLength(rest));
  if (word.empty()) {
    const Text sign = rest.substr(0, skip(rest, 1, isMark));
    return {sign.size(), isReadable(sign) ? SpanKind::None : SpanKind::Sign};
  }
  if (word.size() > longestWord || StandIns::looksLikeOne(word))
    return {word.size(), SpanKind::Verbatim};
  return {word.size(), isReadable(word) ? SpanKind::None : SpanKind::Foreign};
}

} // namespace

ProtectedText::ProtectedText(Text line, const Readable &isReadable) {
  while (!line.empty()) {
    const auto [length, kind] = nextSpan(line, shrunk.empty() ? 0 : shrunk.back(), isReadable);
    if (kind == SpanKind::None) {
      shrunk += line.substr(0, length);
    } else {
      shrunk +=
          static_cast<char32_t>(static_cast<std::size_t>(kind) << atomIndexBits | spans.size());
      spans.emplace_back(line.substr(0, length));
    }
    line.remove_prefix(length);
  }
}

Text ProtectedText::spanOf(char32_t atom) const {
  return spans[atom & ((1U << atomIndexBits) - 1)];
}

std::string ProtectedText::expand(Text text) const {
  std::string expanded;
  for (const char32_t c : text) {
    if (isAtom(c))
      expanded += encodeUtf8(spanOf(c));
    else
      appendUtf8(expanded, c);
  }
  return expanded;
}

} // namespace heddle::runtime
