#include "runtime/text/Capitals.h"

namespace heddle::runtime {

bool isAllCapitals(Text sentence) {
  // Many write ß even among capitals.
  const auto isSmall = [](char32_t c) { return isLower(c) && c != U'ß'; };
  return std::ranges::none_of(sentence, isSmall) && std::ranges::count_if(sentence, isUpper) > 3;
}

std::u32string toSentenceCase(Text sentence, const Language &language) {
  std::u32string result(sentence);
  bool isFirst = true;
  for (std::size_t i = 0; i < sentence.size(); ++i) {
    if (!isLetter(sentence[i]))
      continue;
    const bool beginsWord = !isLetter(at(sentence, i - 1));
    const auto word = [&] { return sentence.substr(i, skip(sentence, i, isLetter) - i); };
    if (!isFirst && !(beginsWord && language.alwaysCapitalises(word())))
      result[i] = toLower(sentence[i]);
    if (result[i] == U'σ' && !isLetter(at(sentence, i + 1)))
      result[i] = U'ς';
    isFirst = false;
  }
  return result;
}

std::u32string toCapitals(Text sentence) {
  std::u32string result;
  for (const char32_t c : sentence) {
    if (c == U'ß')
      result += U"SS";
    else
      result += toUpper(c);
  }
  return result;
}

} // namespace heddle::runtime
