#include "runtime/session/MissingCapitals.h"

#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace heddle::runtime {
namespace {

bool isCapitalOfWord(Text text, std::size_t index) {
  return !isAlphanumeric(at(text, index - 1)) && isLower(at(text, index + 1));
}

} // namespace

MissingCapitals::MissingCapitals(const Tokenizer &tokenizer, std::string_view missingLetters,
                                 std::string_view addedCharacters)
    : tokenizer(tokenizer), missingLetters(decodeUtf8(missingLetters)) {
  const auto tokenOf = [&](char32_t c) {
    return tokenizer.target().pieceToken(encodeUtf8({&c, 1}));
  };
  const std::u32string added = decodeUtf8(addedCharacters);
  for (const char32_t capital : added) {
    // Where the small letter was added too, the model knows its words no better.
    const char32_t small = toLower(capital);
    if (isOneOf(small, added) || tokenOf(small) == noToken || tokenOf(capital) == noToken)
      continue;
    addedCapitals += capital;
    addedTokens.push_back(tokenOf(capital));
  }
}

bool MissingCapitals::isAdded(Token token) const {
  return std::ranges::count(addedTokens, token) > 0;
}

const std::u32string &MissingCapitals::letters() const {
  std::call_once(lettersFound, [&] {
    // No script with case lies beyond Unicode's first two planes.
    constexpr char32_t endOfCasedScripts = 0x20000;
    const Codec &codec = tokenizer.target();
    const std::u32string own = missingLetters + addedCapitals;
    for (char32_t small = U'a'; small < endOfCasedScripts; ++small) {
      const char32_t capital = toUpper(small);
      if (capital == small || toLower(capital) != small ||
          (!own.empty() && !isOneOf(capital, own)) ||
          codec.pieceToken(encodeUtf8({&small, 1})) == noToken)
        continue;
      if (isOneOf(capital, addedCapitals) ||
          std::ranges::count(codec.encode(encodeUtf8({&capital, 1})), codec.unknownToken()) > 0)
        foundLetters += small;
    }
  });
  return foundLetters;
}

MissingCapitals::Draft MissingCapitals::draftOf(std::span<const Token> tokens) const {
  // Decoding puts spaces around the unknown token, so a letter takes its place first.
  const char32_t letter = letters().front();
  const Token filler = tokenizer.target().pieceToken(encodeUtf8({&letter, 1}));
  Draft draft;
  Sequence filled;
  std::vector<std::size_t> added;
  for (const Token token : tokens) {
    const bool isUnknown = token == tokenizer.unknownToken();
    filled.push_back(isUnknown ? filler : token);
    if (isUnknown || isAdded(token))
      (isUnknown ? draft.gaps : added).push_back(decodeUtf8(tokenizer.decode(filled)).size() - 1);
  }
  draft.text = decodeUtf8(tokenizer.decode(filled));
  for (const std::size_t gap : draft.gaps)
    draft.text.at(gap) = toUpper(letter);
  draft.unknowns = draft.gaps.size();
  std::ranges::copy_if(added, std::back_inserter(draft.gaps),
                       [&](std::size_t index) { return isCapitalOfWord(draft.text, index); });
  return draft;
}

/// One question for each gap, or none if an unknown token cannot be a capital.
std::vector<Question> MissingCapitals::questionsAbout(std::span<const Token> tokens) const {
  const auto isInDoubt = [&](Token token) {
    return token == tokenizer.unknownToken() || isAdded(token);
  };
  if (std::ranges::none_of(tokens, isInDoubt) || letters().empty())
    return {};
  const Draft draft = draftOf(tokens);
  const auto beginsWord = [&](std::size_t gap) { return isCapitalOfWord(draft.text, gap); };
  std::vector<Question> questions;
  if (std::ranges::all_of(draft.gaps, beginsWord))
    for (std::size_t i = 0; i < draft.gaps.size(); ++i)
      questions.push_back(questionAbout(draft.text, draft.gaps[i], i >= draft.unknowns));
  return questions;
}

Question MissingCapitals::questionAbout(std::u32string text, std::size_t gap,
                                        bool wasChosen) const {
  text.resize(skip(text, gap, isLetter));
  Question question;
  // The model's own choice of an added capital is mostly right, and has what a corpus taught. A
  // word that it does not know in lower case gets short odds for any letter, so those do not count.
  constexpr float oddsToOverrule = 40;
  if (const char32_t chosen = text[gap]; wasChosen)
    for (const char32_t letter : letters())
      question.penalties.push_back(toUpper(letter) == chosen ? 0 : std::log(oddsToOverrule));
  // Each spelling is tokenized anew, as the model knows "öffentlich" as one token.
  for (const char32_t letter : letters()) {
    text[gap] = letter;
    question.options.push_back(tokenizer.encodeTarget(encodeUtf8(text)));
  }

  // What all options begin with becomes the context, but each keeps at least one token.
  question.context = question.options.front();
  for (const Sequence &option : question.options) {
    const auto shared = std::ranges::mismatch(question.context, option).in2 - option.begin();
    question.context.resize(std::min(shared, std::ssize(option) - 1));
  }
  for (Sequence &option : question.options)
    option.erase(option.begin(), option.begin() + std::ssize(question.context));
  return question;
}

std::optional<std::u32string> MissingCapitals::write(const Hypothesis &hypothesis) const {
  if (hypothesis.answers.empty() ||
      std::ranges::count(hypothesis.answers, Question::noAnswer) > 0) {
    if (std::ranges::count(hypothesis.tokens, tokenizer.unknownToken()) > 0)
      return std::nullopt;
    return decodeUtf8(tokenizer.decode(hypothesis.tokens));
  }
  Draft draft = draftOf(hypothesis.tokens);
  for (std::size_t i = 0; i < draft.gaps.size(); ++i)
    draft.text[draft.gaps[i]] = toUpper(letters()[hypothesis.answers.at(i)]);
  return std::move(draft.text);
}

} // namespace heddle::runtime
