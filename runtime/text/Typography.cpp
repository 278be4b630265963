#include "runtime/text/Typography.h"

namespace heddle::runtime {
namespace {

bool isNoBreakSpace(char32_t c) { return isOneOf(c, U"\u00a0\u2007\u202f"); }

void replaceAll(std::u32string &text, Text from, Text to) {
  for (std::size_t i = text.find(from); i != Text::npos; i = text.find(from, i + to.size()))
    text.replace(i, from.size(), to);
}

void restoreEllipses(Text source, std::u32string &translation) {
  if (isOneOf(U'…', source))
    replaceAll(translation, U"...", U"…");
  // At the end it marks a menu item or work in progress, and a model tends to make it a full stop.
  const auto isTrail = [](char32_t c) { return isOneOf(c, U".…。।۔") || isSpace(c); };
  const auto endsInEllipsis = [](Text text) {
    return text.ends_with(U'…') || text.ends_with(U"...");
  };
  const bool isQuoted = isOneOf(at(translation, translation.size() - 1), U"\"'“”»«)") &&
                        endsInEllipsis(Text(translation).substr(0, translation.size() - 1));
  if (endsInEllipsis(source) && !isQuoted) {
    translation.resize(skipBack(translation, translation.size(), isTrail));
    const std::size_t dots = source.size() - (source.ends_with(U'…') ? 1 : 3);
    translation += source.substr(skipBack(source, dots, isSpace));
  }
}

/// Puts `space` between `left` and `right` where they first come as whole words in `text`, with
/// `gap` between them. Either word may be empty.
bool joinWords(std::u32string &text, Text left, Text gap, Text right, char32_t space) {
  const std::u32string phrase = std::u32string(left).append(gap).append(right);
  for (std::size_t i = text.find(phrase); i != Text::npos; i = text.find(phrase, i + 1)) {
    if ((!left.empty() && isAlphanumeric(at(text, i - 1))) ||
        (!right.empty() && isAlphanumeric(at(text, i + phrase.size()))))
      continue;
    text.replace(i + left.size(), gap.size(), 1, space);
    return true;
  }
  return false;
}

void restoreNoBreakSpaces(Text source, std::u32string &translation) {
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (!isNoBreakSpace(source[i]))
      continue;
    Text left = source.substr(0, i), right = source.substr(i + 1);
    left.remove_prefix(skipBack(left, i, [](char32_t c) { return !isSpace(c) && c != U'('; }));
    right = right.substr(
        0, skip(right, 0, [](char32_t c) { return !isSpace(c) && !isOneOf(c, U".,;:!?)"); }));
    // The best evidence comes first: both words, with or without their space, and then one.
    const bool hasBoth = !left.empty() && !right.empty();
    if (hasBoth && (joinWords(translation, left, U" ", right, source[i]) ||
                    joinWords(translation, left, U"", right, source[i])))
      continue;
    if ((right.empty() || !joinWords(translation, U"", U" ", right, source[i])) && !left.empty())
      joinWords(translation, left, U" ", U"", source[i]);
  }
}

} // namespace

std::optional<std::u32string> plainForm(char32_t c) {
  static constexpr std::pair<Text, Text> forms[] = {
      {U"‘’‚‛ʼ‹›´", U"'"}, {U"“”„‟«»", U"\""},
      {U"‐‑‒–—―−", U"-"},  {U"…", U"..."},
      {U"ﬀ", U"ff"},       {U"ﬁ", U"fi"},
      {U"ﬂ", U"fl"},       {U"ﬃ", U"ffi"},
      {U"ﬄ", U"ffl"},      {U"\u00ad\u200b\u2060", U""}};
  for (const auto &[fine, plain] : forms)
    if (isOneOf(c, fine))
      return std::u32string(plain);
  if (isSpace(c))
    return U" ";
  constexpr char32_t fullWidthShift = U'！' - U'!';
  if (c >= U'！' && c <= U'～')
    return std::u32string(1, c - fullWidthShift);
  return std::nullopt;
}

void restoreTypography(Text source, std::u32string &translation) {
  restoreEllipses(source, translation);
  restoreNoBreakSpaces(source, translation);
  // The vowel "am" of Thai and of Lao, which nobody writes in the two parts that NFKC makes of it.
  replaceAll(translation, U"\u0e4d\u0e32", U"\u0e33");
  replaceAll(translation, U"\u0ecd\u0eb2", U"\u0eb3");
}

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
