#include "runtime/pipeline/SentenceMethod.h"

#include "runtime/text/Capitals.h"
#include "runtime/text/Plausibility.h"
#include "runtime/text/Sentences.h"
#include "runtime/text/StandIns.h"
#include "runtime/text/Utf8.h"

namespace heddle::runtime {
namespace {

/// Models are trained on few sentences longer than this, and leave out clauses of them.
constexpr std::int64_t longestSentence = 80;
/// More than text averages with any vocabulary. It spares a huge sentence from being tokenized once
/// for each time that it is halved.
constexpr std::int64_t mostCharactersPerToken = 16;
/// Halves of anything shorter would say too little to be translated.
constexpr std::size_t shortestToHalve = 24;
/// More than a name has.
constexpr std::size_t lettersOfASentence = 20, wordsOfASentence = 3;

std::int64_t outputCap(std::int64_t sourceTokens) { return (2 * sourceTokens) + 10; }

Passages withWarning(Notice::Kind kind, std::string message, Passages passages) {
  passages.push_front(Passage::copy("", {{kind, std::move(message)}}));
  return passages;
}

/// Copies what lies between sentences, which may be whole sentences in an unreadable script.
Passage copyGap(const ProtectedText &line, Text gap) {
  std::size_t letters = 0, words = 0;
  for (const char32_t c : gap) {
    if (kindOf(c) != SpanKind::Foreign)
      continue;
    letters += std::ranges::count_if(line.spanOf(c), isLetter);
    // Where words are not spaced, they have about two characters.
    words += std::max<std::size_t>(std::ranges::count_if(line.spanOf(c), isUnspaced) / 2, 1);
  }
  Passage passage = Passage::copy(line.expand(gap));
  if (letters >= lettersOfASentence || words >= wordsOfASentence)
    passage.notices.push_back(
        {Notice::Kind::Untranslated, "text was copied, as the model cannot read its characters"});
  return passage;
}

/// What the model wrote, on one line and with nothing at its edges.
std::u32string tidy(std::u32string text) {
  // A tokenizer with byte pieces can spell a line break or a tab, which would shift other text.
  std::ranges::replace_if(text, [](char32_t c) { return c < U' '; }, U' ');
  text.resize(skipBack(text, text.size(), isSpace));
  return text.erase(0, skip(text, 0, isSpace));
}

/// A model ends whatever it is given as if it were a sentence.
void endLike(Text fragment, std::u32string &translation) {
  if (!fragment.ends_with(U'.') && translation.ends_with(U'.'))
    translation.pop_back();
  constexpr Text pauses = U",;:";
  if (isOneOf(fragment.back(), pauses) && !isOneOf(at(translation, translation.size() - 1), pauses))
    translation += fragment.back();
}

} // namespace

bool SentenceMethod::Attempt::hasOtherStandIns() const {
  return standInStyle + 1 < StandIns::styles && std::ranges::any_of(text, isAtom);
}

SentenceMethod::SentenceMethod(const heddle_program &program, const Tokenizer &tokenizer,
                               const Coverage &coverage, LanguagePair pair, int maxLength)
    : program(program), tokenizer(tokenizer), coverage(coverage), pair(pair), maxLength(maxLength),
      overhead(std::ssize(tokenizer.encode(""))) {}

Passages SentenceMethod::plan(std::string line) const {
  // NUL pads and parts text, where a byte that is not UTF-8 was most likely a letter.
  const bool hadNul = line.find('\0') != std::string::npos;
  std::ranges::replace(line, '\0', ' ');
  const bool wasInvalid = repairUtf8(line);
  std::u32string text = decodeUtf8(line);
  std::erase(text, U'\ufeff');

  const auto whole =
      std::make_shared<const ProtectedText>(text, [&](Text word) { return coverage.covers(word); });
  Passages passages =
      divide({.line = whole, .text = whole->text()}, findSentences(whole->text(), pair.source));
  if (hadNul || wasInvalid)
    passages.push_front(Passage::copy("", {Notice::invalidEncoding()}));
  return passages;
}

/// Translates `parts` of the text, and copies what is around them.
Passages SentenceMethod::divide(const Attempt &whole, const std::vector<Text> &parts) const {
  Passages passages;
  const auto copy = [&](Text gap) {
    if (!gap.empty())
      passages.push_back(copyGap(*whole.line, gap));
  };
  auto done = whole.text.begin();
  for (const Text part : parts) {
    // Sentences touch in Chinese, and must not in English.
    if (done == part.begin() && done != whole.text.begin() && pair.target.hasSpaces)
      passages.push_back(Passage::copy(" "));
    copy({done, part.begin()});
    passages.splice(passages.end(), begin({.line = whole.line,
                                           .text = part,
                                           .isFragment = whole.isFragment,
                                           .wasEchoed = whole.wasEchoed}));
    done = part.end();
  }
  copy({done, whole.text.end()});
  return passages;
}

Passages SentenceMethod::begin(const Attempt &attempt) const {
  constexpr std::string_view tooLong = "the source was too long for the model";
  if (std::ssize(attempt.text) > longestSentence * mostCharactersPerToken)
    return halveOrCopy(attempt, tooLong);

  const std::u32string sentence = isAllCapitals(attempt.text)
                                      ? toSentenceCase(attempt.text, pair.source)
                                      : std::u32string(attempt.text);
  Sequence source =
      tokenizer.encode(coverage.spell(StandIns(sentence, attempt.standInStyle).masked()));
  const std::int64_t tokens = std::ssize(source) - overhead;
  if (tokens > longestSentence || std::ssize(source) > program.max_length)
    return halveOrCopy(attempt, tooLong);

  checkSequence(program, HEDDLE_SOURCE, source);
  return {
      {.source = std::move(source),
       .constraints = {.maxLength = maxLength > 0 ? 0 : static_cast<int>(outputCap(tokens)),
                       .banned = attempt.bansUnknown ? tokenizer.unknownToken() : noToken,
                       .questioner = missingCapitals.questioner()},
       .resume = [this, attempt](const Outcome &outcome) { return conclude(attempt, outcome); }}};
}

Passages SentenceMethod::conclude(const Attempt &attempt, const Outcome &outcome) const {
  if (outcome.ending == Ending::NonFinite)
    return {Passage::copy("", {Notice::nonFinite()})};
  // The best alone decides, so that asking for runners-up never changes it.
  const auto reading = read(attempt, outcome);
  if (const Flaw *flaw = std::get_if<Flaw>(&reading))
    return remedy(attempt, *flaw);

  const auto &best = std::get<std::u32string>(reading);
  const bool echoes = pair.differ && isEcho(attempt.text, best);
  if (echoes && (attempt.hasOtherStandIns() ||
                 (!attempt.wasEchoed && attempt.text.size() >= 2 * shortestToHalve)))
    return remedy(attempt, Flaw::Echo);

  Passage passage{.alternatives = {{.text = attempt.line->expand(best), .score = outcome.score}}};
  for (const Hypothesis &hypothesis : outcome.runnersUp) {
    const auto other = read(attempt, hypothesis);
    if (const auto *text = std::get_if<std::u32string>(&other))
      passage.alternatives.push_back(
          {.text = attempt.line->expand(*text), .score = hypothesis.score});
  }
  if (outcome.ending == Ending::LengthLimit)
    passage.notices.push_back(Notice::cutOff(std::ssize(outcome.tokens), program.max_length));
  else if (echoes)
    passage.notices.push_back({Notice::Kind::Untranslated, "the model left a sentence as it was"});
  else if (judgeLength(attempt.text, best, pair.source) == Length::Curt)
    passage.notices.push_back(
        {Notice::Kind::ShortTranslation, "a translation is much shorter than its source"});
  return {std::move(passage)};
}

/// The translation with its atoms, or what is wrong with it.
std::variant<std::u32string, SentenceMethod::Flaw>
SentenceMethod::read(const Attempt &attempt, const Hypothesis &hypothesis) const {
  const bool isCut = hypothesis.ending == Ending::LengthLimit;
  if (isCut && maxLength == 0)
    return Flaw::Runaway;
  const std::optional<std::u32string> written = missingCapitals.write(hypothesis);
  if (!written)
    return Flaw::UnknownToken;

  const StandIns standIns(attempt.text, attempt.standInStyle);
  std::u32string text = tidy(*written);
  const Length length = judgeLength(standIns.masked(), text, pair.source);
  if (length == Length::TooLong)
    return Flaw::Runaway;
  // A caller who sets a limit expects to lose what is past it.
  if (length == Length::TooShort && (!isCut || text.empty()))
    return Flaw::Omission;

  if (attempt.isFragment)
    endLike(attempt.text, text);
  auto restored = standIns.restore(text);
  if (!restored)
    return Flaw::LostSpan;
  return isAllCapitals(attempt.text) ? toCapitals(*restored) : std::move(*restored);
}

Passages SentenceMethod::remedy(Attempt attempt, Flaw flaw) const {
  switch (flaw) {
  case Flaw::UnknownToken:
    attempt.bansUnknown = true;
    return withWarning(Notice::Kind::UnknownToken,
                       "the model cannot write a character that it wanted, and chose other words",
                       begin(attempt));
  case Flaw::Runaway:
    return halveOrCopy(attempt, "a translation was implausibly long");
  case Flaw::Omission:
    return halveOrCopy(attempt, "a translation was implausibly short");
  case Flaw::Echo:
  case Flaw::LostSpan:
    break;
  }
  // Stand-ins can also make a sentence look like code, which a model has learnt to copy.
  if (attempt.hasOtherStandIns()) {
    ++attempt.standInStyle;
    return begin(attempt);
  }
  if (flaw == Flaw::Echo) {
    attempt.wasEchoed = true;
    return halveOrCopy(attempt, "the model repeated its source");
  }
  attempt.isFragment = true;
  return withWarning(Notice::Kind::TranslatedAround,
                     "the model would not keep a protected span, so the words around it were "
                     "translated apart",
                     divide(attempt, betweenAtoms(attempt.text)));
}

Passages SentenceMethod::halveOrCopy(Attempt attempt, std::string_view reason) const {
  const std::vector<Text> halves = attempt.text.size() < shortestToHalve
                                       ? std::vector<Text>()
                                       : halve(attempt.text, pair.source);
  attempt.isFragment = true;
  if (halves.empty())
    return withWarning(Notice::Kind::Untranslated, fmt::format("{}, so text was copied", reason),
                       divide(attempt, {}));
  return withWarning(Notice::Kind::SplitSentence,
                     fmt::format("{}, so the sentence was translated in parts", reason),
                     divide(attempt, halves));
}

} // namespace heddle::runtime
