#include "runtime/text/Plausibility.h"

#include "runtime/text/Sentences.h"

#include <utility>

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

double mostPlausibleWeight(Text source) { return (2.2 * weigh(source)) + 14; }

std::vector<Text> lowerCaseWords(Text text) {
  std::vector<Text> words;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t begin = std::exchange(i, skip(text, i, isLetter));
    if (i - begin > 1 && isLower(text[begin]))
      words.push_back(text.substr(begin, i - begin));
  }
  return words;
}

} // namespace

Length judgeLength(Text source, Text translation, const Language &sourceLanguage) {
  const double due = weigh(source), found = weigh(translation);
  if (found > mostPlausibleWeight(source))
    return Length::TooLong;
  if (std::ranges::none_of(translation, isAlphanumeric))
    return Length::TooShort;

  // Of two sentences that could not be told apart, a model tends to drop one.
  const InnerStops stops = countInnerStops(source, sourceLanguage);
  const std::size_t stopsKept = countInnerStops(translation, sourceLanguage).all;
  if (due < shortSource)
    return found < (stopsKept < stops.full ? 0.75 : 0.4) * due ? Length::Curt : Length::Plausible;
  const double least = stopsKept < stops.full ? 1 : stopsKept < stops.all ? 0.75 : 0.5;
  return found < least * due ? Length::TooShort : Length::Plausible;
}

double roomToGrow(Text source, Text translation) {
  return mostPlausibleWeight(source) / std::max(weigh(translation), 1.0);
}

bool isEcho(Text source, Text translation) {
  const std::vector<Text> given = lowerCaseWords(source), found = lowerCaseWords(translation);
  const auto kept =
      std::ranges::count_if(given, [&](Text word) { return std::ranges::count(found, word) > 0; });
  // Related languages share a word or two.
  return kept >= 3 && 4 * kept >= 3 * std::ssize(given);
}

} // namespace heddle::runtime
