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

/// It takes the usual plural, and is too large for a model to spell out.
constexpr std::int64_t usualCount = 27;

std::u32string digitsOf(std::int64_t number) { return decodeUtf8(std::to_string(number)); }

/// Whether a number from `begin` up to `end` would be read as one by itself, and not as a part of a
/// time, a version or a word.
bool standsApart(Text sentence, std::size_t begin, std::size_t end) {
  const auto joins = [](char32_t c, char32_t beyond) {
    const auto isWord = [](char32_t each) { return isAtom(each) || isSpacedAlphanumeric(each); };
    return isWord(c) || (isOneOf(c, U".,:/-") && isWord(beyond));
  };
  const Text ending = sentence.substr(end, skip(sentence, end, isLetter) - end);
  const bool isOrdinal = ending == U"st" || ending == U"nd" || ending == U"rd" || ending == U"th";
  return !joins(at(sentence, begin - 1), at(sentence, begin - 2)) &&
         (isOrdinal || !joins(at(sentence, end), at(sentence, end + 1)));
}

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

StandIns::StandIns(Text sentence, int style, std::optional<std::int64_t> count)
    : initial(initials[style]) {
  std::int64_t nextNumber = usualCount;
  const auto unusedNumber = [&] {
    const auto isUsed = [&](Text digits) {
      return sentence.find(digits) != Text::npos ||
             std::ranges::count(groups, digits, &Group::name) > 0;
    };
    std::u32string digits = digitsOf(std::exchange(count, {}).value_or(nextNumber));
    while (isUsed(digits))
      digits = digitsOf(++nextNumber);
    return digits;
  };
  // In a plural form, a placeholder that is alone is the count, whatever it looks like.
  const bool countsItsOnlyAtom = count && std::ranges::count_if(sentence, isAtom) == 1;
  int names = 0;
  for (std::size_t i = 0; i < sentence.size();) {
    if (!isAtom(sentence[i])) {
      text += sentence[i++];
      continue;
    }
    const std::size_t end = endOfGroup(sentence, i, style);
    const SpanKind kind = kindOf(sentence[i]);
    const bool isCount =
        style == 0 && end == i + 1 && standsApart(sentence, i, end) &&
        (kind == SpanKind::Count || (kind == SpanKind::Verbatim && countsItsOnlyAtom));
    const Group &group =
        groups.emplace_back(Group{.atoms = sentence.substr(i, end - i),
                                  .name = isCount ? unusedNumber() : initial + digitsOf(++names),
                                  .paddedLeft = isAlphanumeric(at(sentence, i - 1)),
                                  .paddedRight = !isCount && isAlphanumeric(at(sentence, end))});
    text += (group.paddedLeft ? U" " : U"") + group.name + (group.paddedRight ? U" " : U"");
    i = end;
  }
}

std::size_t StandIns::nameAt(Text translation, std::size_t index) const {
  // The X of "RTX4" begins no name.
  const char32_t before = at(translation, index - 1);
  if (groups.empty() || isSpacedAlphanumeric(before))
    return 0;
  const std::size_t end = skip(translation, index + 1, isAsciiDigit);
  if (translation[index] == initial)
    return end > index + 1 ? end - index : 0;
  const Text digits = translation.substr(index, end - index);
  return std::ranges::count(groups, digits, &Group::name) > 0 ? digits.size() : 0;
}

std::optional<std::u32string> StandIns::restore(Text translation) const {
  std::u32string restored;
  std::vector<bool> seen(groups.size());
  std::size_t lastMarkup = 0, lastPositional = 0;
  for (std::size_t i = 0; i < translation.size();) {
    const Text name = translation.substr(i, nameAt(translation, i));
    if (name.empty()) {
      restored += translation[i++];
      continue;
    }
    i += name.size();
    const std::size_t number = std::ranges::find(groups, name, &Group::name) - groups.begin();
    if (number == groups.size() || seen[number])
      return std::nullopt;
    seen[number] = true;

    const Group &group = groups[number];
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
