#include "runtime/text/StandIns.h"

#include "runtime/support/Utf8.h"
#include "runtime/text/ProtectedText.h"

#include <utility>

namespace heddle::runtime {
namespace {

/// A name is one of these and a number from 1. Brackets and tags are outside many vocabularies.
constexpr Text initials = U"XYZ";
static_assert(initials.size() == StandIns::styles);

bool isAsciiDigit(char32_t c) { return c >= U'0' && c <= U'9'; }

/// Where the group ends that begins with the atom at `first`.
std::size_t endOfGroup(Text sentence, std::size_t first, int style) {
  // A model that lost count of a list gets it as one name.
  const auto joins = [&](char32_t c) {
    return isAtom(c) || isSpace(c) || (style > 0 && isOneOf(c, U",;/-"));
  };
  return skipBack(sentence, skip(sentence, first, joins), [](char32_t c) { return !isAtom(c); });
}

} // namespace

bool StandIns::looksLikeOne(Text word) {
  return word.size() > 1 && isOneOf(word[0], initials) &&
         skip(word, 1, isAsciiDigit) == word.size();
}

StandIns::StandIns(Text sentence, int style) : initial(initials[style]) {
  for (std::size_t i = 0; i < sentence.size();) {
    if (!isAtom(sentence[i])) {
      text += sentence[i++];
      continue;
    }
    const std::size_t end = endOfGroup(sentence, i, style);
    const Group &group =
        groups.emplace_back(Group{.atoms = sentence.substr(i, end - i),
                                  .paddedLeft = isAlphanumeric(at(sentence, i - 1)),
                                  .paddedRight = isAlphanumeric(at(sentence, end))});
    text += group.paddedLeft ? U" " : U"";
    text += initial + decodeUtf8(std::to_string(groups.size()));
    text += group.paddedRight ? U" " : U"";
    i = end;
  }
}

std::optional<std::u32string> StandIns::restore(Text translation) const {
  std::u32string restored;
  std::vector<bool> seen(groups.size());
  std::size_t lastMarkup = 0, lastPositional = 0;
  for (std::size_t i = 0; i < translation.size();) {
    // The X of "RTX4" begins no name.
    const bool isName = !groups.empty() && translation[i] == initial &&
                        isAsciiDigit(at(translation, i + 1)) &&
                        (!isAlphanumeric(at(translation, i - 1)) || isUnspaced(translation[i - 1]));
    if (!isName) {
      restored += translation[i++];
      continue;
    }
    std::size_t number = 0;
    for (++i; isAsciiDigit(at(translation, i)) && number <= groups.size(); ++i)
      number = (10 * number) + (translation[i] - U'0');
    if (number == 0 || number > groups.size() || seen[number - 1])
      return std::nullopt;
    seen[number - 1] = true;

    const Group &group = groups[number - 1];
    const auto isOutOfOrder = [&](SpanKind kind, std::size_t &last) {
      return std::ranges::count(group.atoms, kind, kindOf) > 0 &&
             std::exchange(last, number) > number;
    };
    if (isOutOfOrder(SpanKind::Markup, lastMarkup) ||
        isOutOfOrder(SpanKind::Positional, lastPositional))
      return std::nullopt;
    if (group.paddedLeft && restored.ends_with(U' '))
      restored.pop_back();
    restored += group.atoms;
    if (group.paddedRight && at(translation, i) == U' ')
      ++i;
  }
  if (std::ranges::count(seen, false) > 0)
    return std::nullopt;
  return restored;
}

} // namespace heddle::runtime
