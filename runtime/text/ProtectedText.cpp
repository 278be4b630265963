#include "runtime/text/ProtectedText.h"

#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"
#include "runtime/text/LineSplitter.h"
#include "runtime/text/Spans.h"
#include "runtime/text/StandIns.h"

namespace heddle::runtime {
namespace {

static_assert(LineSplitter::maxBytes <= std::size_t{1} << atomIndexBits);

/// Longer than any word in a dictionary, so it is a key, a hash or the like.
constexpr std::size_t longestWord = 80;
/// A raised or lowered number belongs to a unit or a formula (km², CO₂), but is a footnote's mark
/// after anything longer.
constexpr std::ptrdiff_t longestUnit = 3;

struct Stretch {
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

Stretch nextStretch(Text rest, char32_t previous, const ProtectedText::Readable &isReadable) {
  if (isSpace(rest.front()))
    return {1, SpanKind::None};
  if (const std::size_t length = spans::emoji(rest))
    return {length, SpanKind::Emoji};
  // As in "don`t".
  if (rest.front() == U'`' && isSpacedAlphanumeric(previous))
    return {1, isReadable(rest.substr(0, 1)) ? SpanKind::None : SpanKind::Sign};
  if (const std::size_t length = spans::markup(rest))
    return {length, SpanKind::Markup};
  // As in "a 5%-point rise".
  const bool isPercentage = rest.front() == U'%' && isDigit(previous);
  // As in "and so on....", which is an ellipsis and a full stop.
  if (isLetter(previous) && rest.starts_with(U"....") && at(rest, 4) != U'.')
    return {4, SpanKind::None};
  if (const std::size_t length = isPercentage ? 0 : spans::placeholder(rest))
    return {length, spans::isCount(rest.substr(0, length)) ? SpanKind::Count : SpanKind::Verbatim};
  if (const std::size_t length = spans::rule(rest))
    return {length, SpanKind::Sign};
  // As in "and/or/neither".
  const bool inWord = isSpacedAlphanumeric(previous);
  if (const std::size_t length = inWord ? 0 : spans::address(rest))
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

char32_t atomOf(SpanKind kind, std::size_t index) {
  return static_cast<char32_t>(static_cast<std::size_t>(kind) << atomIndexBits | index);
}

std::size_t indexOf(char32_t atom) { return atom & ((1U << atomIndexBits) - 1); }

} // namespace

ProtectedText::ProtectedText(Text line, const Readable &isReadable, std::span<const Span> known)
    : escapes(std::make_shared<const Escapes>(line)) {
  const Text plain = escapes->plain();
  for (std::size_t i = 0; i < plain.size();) {
    const std::size_t nextKnown = known.empty() ? plain.size() : escapes->indexAt(known[0].begin);
    Stretch stretch{};
    if (i < nextKnown) {
      stretch = nextStretch(plain.substr(i, nextKnown - i), shrunk.empty() ? 0 : shrunk.back(),
                            isReadable);
    } else {
      stretch = {.length = std::max(escapes->indexAt(known[0].end), i) - i, .kind = known[0].kind};
      known = known.subspan(1);
    }
    const auto [length, kind] = stretch;
    const std::size_t end = i + length;
    if (kind != SpanKind::None && length > 0)
      appendAtom(kind, escapes->original(i, end), i);
    for (; kind == SpanKind::None && i < end; ++i) {
      shrunk += plain[i];
      origins.push_back(i);
    }
    i = end;
  }
  origins.push_back(plain.size());
}

ProtectedText::ProtectedText(const ProtectedText &line, Text sentence,
                             std::span<const Substitution> substitutions)
    : escapes(line.escapes) {
  for (std::size_t i = 0; i < sentence.size(); ++i) {
    const std::size_t origin = line.origins[beginOf(sentence, line.shrunk) + i];
    if (!substitutions.empty() && substitutions.front().begin == i) {
      appendAtom(SpanKind::Verbatim, decodeUtf8(line.expand(substitutions.front().text)), origin);
      i = substitutions.front().end - 1;
      substitutions = substitutions.subspan(1);
    } else if (isAtom(sentence[i])) {
      appendAtom(kindOf(sentence[i]), line.spanOf(sentence[i]), origin);
    } else {
      shrunk += sentence[i];
      origins.push_back(origin);
    }
  }
  origins.push_back(line.origins[endOf(sentence, line.shrunk)]);
}

void ProtectedText::appendAtom(SpanKind kind, Text span, std::size_t origin) {
  shrunk += atomOf(kind, spans.size());
  spans.emplace_back(span);
  origins.push_back(origin);
}

Text ProtectedText::spanOf(char32_t atom) const { return spans[indexOf(atom)]; }

void ProtectedText::respell(char32_t atom, std::u32string span) {
  spans[indexOf(atom)] = std::move(span);
}

void ProtectedText::reclassify(std::size_t index, SpanKind kind) {
  shrunk[index] = atomOf(kind, indexOf(shrunk[index]));
}

std::string ProtectedText::expand(Text translation) const {
  std::string expanded;
  for (std::size_t i = 0; i < translation.size(); ++i) {
    const Text spelling =
        isAtom(translation[i]) ? spanOf(translation[i]) : escapes->escapeFor(translation, i);
    expanded += encodeUtf8(spelling.empty() ? translation.substr(i, 1) : spelling);
  }
  return expanded;
}

std::string ProtectedText::copy(Text part) const {
  std::string copied;
  for (std::size_t i = beginOf(part, shrunk); i < endOf(part, shrunk); ++i)
    copied += encodeUtf8(isAtom(shrunk[i]) ? spanOf(shrunk[i])
                                           : escapes->original(origins[i], origins[i] + 1));
  return copied;
}

} // namespace heddle::runtime
