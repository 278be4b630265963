#include "runtime/text/Plausibility.h"

#include "runtime/text/Sentences.h"

namespace heddle::runtime {
namespace {

/// Below this, one idiom can halve a length.
constexpr double shortSource = 32;

/// Han, kana and Hangul have a character for each syllable.
bool isSyllable(char32_t c) { return c >= 0x3040 && (isUnspaced(c) || (c >= U'가' && c <= U'힣')); }

/// About how many characters it takes to say `text` with an alphabet.
double weigh(Text text) {
  double weight = 0;
  for (std::size_t i = 0; i < text.size(); ++i)
    if (!isSpace(text[i]) || !isSpace(at(text, i - 1)))
      weight += isSyllable(text[i]) ? 2.5 : 1;
  return weight;
}

} // namespace

Length judgeLength(Text source, Text translation) {
  const double due = weigh(source), found = weigh(translation);
  if (found > (2.2 * due) + 14)
    return Length::TooLong;
  if (std::ranges::none_of(translation, isAlphanumeric))
    return Length::TooShort;
  if (due < shortSource)
    return found < 0.4 * due ? Length::Curt : Length::Plausible;
  // Of two sentences that could not be told apart, a model tends to drop one.
  const bool lostStop = countInnerStops(translation) < countInnerStops(source);
  return found < (lostStop ? 0.75 : 0.5) * due ? Length::TooShort : Length::Plausible;
}

} // namespace heddle::runtime
