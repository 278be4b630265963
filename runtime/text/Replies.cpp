#include "runtime/text/Replies.h"

#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"

#include <deque>
#include <functional>
#include <utility>
#include <vector>

namespace heddle::runtime {
namespace {

constexpr Text replyQuotes = U"\"“”„«»「」『』";

bool isLineBreak(char32_t c) { return isOneOf(c, U"\n\r\v\f\u0085\u2028\u2029"); }
bool isColon(char32_t c) { return c == U':' || c == U'：'; }

Text withoutEdgeSpaces(Text text) {
  text = text.substr(0, skipBack(text, text.size(), isSpace));
  return text.substr(skip(text, 0, isSpace));
}

std::vector<Text> runsOfLetters(Text text) {
  std::vector<Text> words;
  for (std::size_t i = 0; i < text.size(); ++i)
    if (const std::size_t begin = std::exchange(i, skip(text, i, isLetter)); i > begin)
      words.push_back(text.substr(begin, i - begin));
  return words;
}

bool speaksOfTranslating(Text text) {
  static const Regex stem(U"(?i)translat|interpret|übersetz|dolmetsch|tradu[cizkt]|vertal|vertaal|"
                          U"översätt|overs[æea]t|tłumacz|překl[aá]d|přelo|перев[ое][дс]|перекла|"
                          U"çevir|terjemah|ترجم|अनुवाद|翻[译譯訳]|[译譯]文|번역");
  return stem.find(text).has_value();
}

bool namesLanguage(Text text, const Language &language) {
  return std::ranges::any_of(runsOfLetters(text), [&](Text word) {
    // A shorter word would be taken for a code.
    return word.size() > 3 && !language.code.empty() &&
           Language::ofHeading(encodeUtf8(word)).code == language.code;
  });
}

/// Whether `line`, which has more lines after it, only leads up to the translation.
bool isIntroduction(Text source, Text line) {
  const auto endsInColon = [](Text text) {
    return isColon(at(text, skipBack(text, text.size(), [](char32_t c) { return c == U'*'; }) - 1));
  };
  return line == source || std::ranges::none_of(line, isAlphanumeric) || line.starts_with(U"```") ||
         (endsInColon(line) && !endsInColon(source)) ||
         (speaksOfTranslating(line) && !speaksOfTranslating(source));
}

/// Takes "Here is the translation:" or "German:" off the front of `line`, and a note off its end.
Text withoutRemarks(Text source, Text line, const Language &target) {
  static const Regex label(UR"(([^:：]{1,120})[:：]\**\s*(?=\S))");
  static const Regex note(UR"(\s[(\[*]*(?:Note|Explanation)\**:)");
  const auto hasExtraColon = [&] {
    return std::ranges::count_if(line, isColon) > std::ranges::count_if(source, isColon);
  };
  if (const auto match = label.matchAt(line); match && hasExtraColon())
    if ((speaksOfTranslating((*match)[1]) && !speaksOfTranslating(source)) ||
        (namesLanguage((*match)[1], target) && runsOfLetters((*match)[1]).size() <= 2))
      line.remove_prefix(match->front().size());
  if (const auto match = note.find(line); match && hasExtraColon())
    line = withoutEdgeSpaces(line.substr(0, beginOf(match->front(), line)));
  return line;
}

Text withoutAddedQuotes(Text source, Text line) {
  const auto isQuote = [](char32_t c) { return isOneOf(c, replyQuotes); };
  if (line.size() > 4 && line.starts_with(U"**") && line.ends_with(U"**") && !isOneOf(U'*', source))
    line = line.substr(2, line.size() - 4);
  if (std::ranges::count_if(line, isQuote) == 2 && isQuote(line.front()) && isQuote(line.back()) &&
      std::ranges::none_of(source, isQuote))
    line = line.substr(1, line.size() - 2);
  return withoutEdgeSpaces(line);
}

/// Whether a fifth of the words are among the commonest of English.
bool isEnglish(Text text) {
  static const Regex distinct(U"(?i)(?:the|and|you|your|that|this|with|it|not|from|what|which|"
                              U"would|they|there|been|please|sorry|cannot)$");
  // Other languages have these too, so they count only beside one of the above.
  static const Regex shared(U"(?:I|a|is|of|to|in|for|are|was|have|can)$");
  const std::vector<Text> words = runsOfLetters(text);
  std::size_t distinctWords = 0, sharedWords = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    // Beside capitals, a word may belong to a title that is rightly left in English.
    if ((i > 0 && isUpper(words[i].front()) && words[i] != U"I") ||
        (i + 1 < words.size() && isUpper(words[i + 1].front()) && words[i + 1] != U"I"))
      continue;
    distinctWords += distinct.matchAt(words[i]) ? 1 : 0;
    sharedWords += shared.matchAt(words[i]) ? 1 : 0;
  }
  const std::size_t common = distinctWords + std::min(sharedWords, 2 * distinctWords);
  return common >= 2 && 5 * common >= words.size();
}

} // namespace

Reply readReply(Text source, Text reply, const LanguagePair &pair) {
  std::deque<Text> lines;
  for (std::size_t i = 0; i < reply.size(); ++i) {
    const std::size_t begin = std::exchange(i, skip(reply, i, std::not_fn(isLineBreak)));
    if (const Text line = withoutEdgeSpaces(reply.substr(begin, i - begin)); !line.empty())
      lines.push_back(line);
  }
  if (lines.empty())
    return {};
  const bool hasOtherLines = lines.size() > 1;
  while (lines.size() > 1 && isIntroduction(source, lines.front()))
    lines.pop_front();
  const Text line = lines.front(), bare = withoutRemarks(source, line, pair.target);
  return {.translation = std::u32string(withoutAddedQuotes(source, bare)),
          .hadCommentary = hasOtherLines || bare != line,
          .endsAtLineBreak = std::ranges::any_of(reply.substr(endOf(line, reply)), isLineBreak)};
}

bool isChat(Text source, Text translation, const LanguagePair &pair) {
  static const Regex anyMention(UR"((?i)\btranslat)");
  // In English, the word may stand for one of the source's that is not known here.
  static const Regex aboutThisTask(
      UR"((?i)\btranslates (?:to|as)\b|\btranslation of ["“']|)"
      UR"(\b(?:I|me)\b.*\btranslat.*\b(?:text|sentence)\b|\bas an AI\b)");
  const bool shouldBeEnglish = pair.target.code == "en";
  if (!pair.differ)
    return false;
  if ((shouldBeEnglish ? aboutThisTask : anyMention).find(translation) &&
      !speaksOfTranslating(source))
    return true;
  static const Regex inLanguage(UR"(In (\w+),)");
  const auto opening = inLanguage.matchAt(translation);
  const bool announcesLanguage =
      opening && namesLanguage((*opening)[1], pair.target) && !namesLanguage(source, pair.target);
  return !shouldBeEnglish && (announcesLanguage || isEnglish(translation));
}

bool answersQuestion(Text source, Text translation, const Language &target) {
  // These languages often ask without a question mark, or have another sign for it.
  constexpr std::string_view unmarked[] = {"", "am", "el", "hy", "ja", "km", "lo", "my", "th"};
  const auto isQuestionMark = [](char32_t c) { return isOneOf(c, U"?？؟"); };
  return isQuestionMark(at(source, source.size() - 1)) &&
         std::ranges::none_of(translation, isQuestionMark) &&
         std::ranges::count(unmarked, target.code) == 0;
}

bool isVerbatim(Text source, Text translation) {
  constexpr std::ptrdiff_t charactersOfAName = 4;
  const std::vector<Text> words = runsOfLetters(source);
  const auto isNoName = [](Text word) { return word.size() > 1 && !isUpper(word.front()); };
  return words == runsOfLetters(translation) &&
         ((words.size() > 1 && std::ranges::any_of(words, isNoName)) ||
          std::ranges::count_if(source, isUnspaced) > charactersOfAName);
}

} // namespace heddle::runtime
