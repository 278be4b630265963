#include "runtime/text/Capitals.h"

namespace heddle::runtime {
namespace {

/// Where the language is not known, the letters themselves show it.
bool tellsDottedIFromDotless(Text sentence, const Language &language) {
  return language.hasDotlessI ||
         (!language.hasRules() && sentence.find_first_of(U"İı") != Text::npos);
}

/// Greek drops its stress marks in capitals.
char32_t withoutGreekStress(char32_t capital) {
  constexpr Text stressed = U"ΆΈΉΊΌΎΏΐΰ", plain = U"ΑΕΗΙΟΥΩΪΫ";
  const std::size_t index = stressed.find(capital);
  return index == Text::npos ? capital : plain[index];
}

} // namespace

bool isAllCapitals(Text sentence) {
  // Many write ß even among capitals. Beside a letter without case, capitals are an acronym.
  const auto isOtherLetter = [](char32_t c) {
    return isLetter(c) && !isUpper(c) && !isOneOf(c, U"ßªºʼ");
  };
  return std::ranges::none_of(sentence, isOtherLetter) &&
         std::ranges::count_if(sentence, isUpper) > 3;
}

std::u32string toSentenceCase(Text sentence, const Language &language) {
  const bool hasDotlessI = tellsDottedIFromDotless(sentence, language);
  std::u32string result(sentence);
  bool isFirst = true;
  for (std::size_t i = 0; i < sentence.size(); ++i) {
    if (!isLetter(sentence[i]))
      continue;
    const bool beginsWord = !isLetter(at(sentence, i - 1));
    const auto word = [&] { return sentence.substr(i, skip(sentence, i, isLetter) - i); };
    if (!isFirst && !(beginsWord && language.alwaysCapitalises(word())))
      result[i] = hasDotlessI && sentence[i] == U'I' ? U'ı' : toLower(sentence[i]);
    if (result[i] == U'σ' && !isLetter(at(sentence, i + 1)))
      result[i] = U'ς';
    isFirst = false;
  }
  return result;
}

std::u32string toCapitals(Text sentence, const Language &language) {
  const bool hasDotlessI = tellsDottedIFromDotless(sentence, language);
  std::u32string result;
  for (const char32_t c : sentence) {
    if (c == U'ß')
      result += U"SS";
    else
      result += hasDotlessI && c == U'i' ? U'İ' : withoutGreekStress(toUpper(c));
  }
  return result;
}

} // namespace heddle::runtime
