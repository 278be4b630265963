#include "runtime/text/Words.h"

#include "runtime/text/ProtectedText.h"

namespace heddle::runtime {

std::vector<Range> findWords(Text text) {
  std::vector<Range> words;
  for (std::size_t begin = 0; (begin = skip(text, begin, isSpace)) < text.size();) {
    std::size_t end = skip(text, begin + 1, isMark);
    while (isSpacedAlphanumeric(text[begin]) && end < text.size()) {
      const bool partsDigits =
          isOneOf(text[end], U".,:") && isDigit(text[end - 1]) && isDigit(at(text, end + 1));
      if (!isSpacedAlphanumeric(text[end]) && !isMark(text[end]) && !partsDigits)
        break;
      ++end;
    }
    words.push_back({.begin = begin, .end = end});
    begin = end;
  }
  return words;
}

bool isPunctuation(char32_t c) { return !isAlphanumeric(c) && !isAtom(c); }

} // namespace heddle::runtime
