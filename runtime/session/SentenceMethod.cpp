#include "runtime/session/SentenceMethod.h"

#include "runtime/support/Utf8.h"
#include "runtime/text/MarkPlacement.h"
#include "runtime/text/Plausibility.h"
#include "runtime/text/Replies.h"
#include "runtime/text/Sentences.h"
#include "runtime/text/StandIns.h"
#include "runtime/text/Typography.h"

namespace heddle::runtime {
namespace {

/// Models are trained on few sentences longer than this, and leave out clauses of them.
constexpr std::int64_t longestSentence = 80;
/// A language model has also learnt from paragraphs.
constexpr std::int64_t longestPromptedSentence = 256;
/// More than text averages with any vocabulary. It spares a huge sentence from being tokenized once
/// for each time that it is halved.
constexpr std::int64_t mostCharactersPerToken = 16;
/// Halves of anything shorter would say too little to be translated.
constexpr std::size_t shortestToHalve = 24;
/// More than a name has.
constexpr std::size_t lettersOfASentence = 20, wordsOfASentence = 3;

std::int64_t outputCap(std::int64_t sourceTokens) { return (2 * sourceTokens) + 10; }

/// The limit at which `written`, which was cut off at so many `tokens`, would become too long for
/// its source. A language model's vocabulary may have only bytes for the target's script.
std::int64_t raiseLimit(Text source, Text written, std::int64_t tokens) {
  constexpr double mostGrowth = 8, spare = 1.1;
  const double growth = std::clamp(roomToGrow(source, written), 1.0, mostGrowth);
  return static_cast<std::int64_t>(spare * growth * static_cast<double>(tokens));
}

Passages withWarning(Notice::Kind kind, std::string message, Passages passages) {
  passages.push_front(Passage::copy("", {{kind, std::move(message)}}));
  return passages;
}

/// Copies what lies between sentences, which may be whole sentences in an unreadable script.
Passage copyGap(const MarkedLine &marked, const ProtectedText &line, Text gap) {
  std::size_t letters = 0, words = 0;
  for (const char32_t c : gap) {
    if (kindOf(c) != SpanKind::Foreign)
      continue;
    letters += std::ranges::count_if(line.spanOf(c), isLetter);
    // Where words are not spaced, they have about two characters.
    words += std::max<std::size_t>(std::ranges::count_if(line.spanOf(c), isUnspaced) / 2, 1);
  }
  Passage passage = Passage::copy(PartMarks(marked, line, gap).copy());
  if (letters >= lettersOfASentence || words >= wordsOfASentence)
    passage.notices.push_back(
        {Notice::Kind::Untranslated, "text was copied, as the model cannot read its characters"});
  return passage;
}

/// What the model wrote, on one line and with nothing at its edges.
std::u32string tidy(std::u32string text) {
  // A tokenizer with byte pieces can spell a line break or a tab, which would shift other text.
  std::ranges::replace_if(text, [](char32_t c) { return c < U' '; }, U' ');
  std::erase_if(text, isMarker);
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

SentenceMethod::SentenceMethod(const heddle_program &program, Tokenizer tokenizer,
                               const Coverage &coverage, LanguagePair pair,
                               const SearchOptions &search, std::string_view missingLetters,
                               Resources resources, bool splitsSentences)
    : program(program), tokenizer(std::move(tokenizer)), frame(program, this->tokenizer),
      missingCapitals(this->tokenizer, missingLetters, taskOf(program).added_characters),
      coverage(coverage), pair(pair), maxLength(search.maxLength), wanted(search.nBest),
      resources(std::move(resources)), splitsSentences(splitsSentences),
      overhead(std::ssize(this->tokenizer.encode(""))) {}

/// Translates `parts` of the text, and copies what is around them.
Passages SentenceMethod::divide(const Attempt &whole, const std::vector<Text> &parts) const {
  Passages passages;
  const auto copy = [&](Text gap) {
    if (!gap.empty())
      passages.push_back(copyGap(*whole.marked, *whole.line, gap));
  };
  auto done = whole.text.begin();
  for (const Text part : parts) {
    // Sentences touch in Chinese, and must not in English.
    if (done == part.begin() && done != whole.text.begin() && pair.target.hasSpaces)
      passages.push_back(Passage::copy(" "));
    copy({done, part.begin()});
    // As in "We go". with its full stop outside the quotation marks.
    const Text rest(part.end(), whole.text.end());
    const bool endsOutside = isOneOf(at(rest, 1), U".,;:") && !isSpace(rest[0]) &&
                             !isAlphanumeric(rest[0]) && !isAtom(rest[0]);
    passages.splice(passages.end(), begin({.marked = whole.marked,
                                           .line = whole.line,
                                           .text = part,
                                           .count = whole.count,
                                           .isFragment = whole.isFragment || endsOutside,
                                           .wasEchoed = whole.wasEchoed}));
    done = part.end();
  }
  copy({done, whole.text.end()});
  return passages;
}

Passages SentenceMethod::begin(const Attempt &attempt) const {
  constexpr std::string_view tooLong = "the source was too long for the model";
  const std::int64_t longest = isPrompted() ? longestPromptedSentence : longestSentence;
  if (std::ssize(attempt.text) > longest * mostCharactersPerToken)
    return halveOrCopy(attempt, tooLong);

  const std::u32string given = attempt.given();
  const std::u32string sentence =
      isAllCapitals(attempt.text) ? toSentenceCase(given, pair.source) : given;
  Sequence source = tokenizer.encode(
      coverage.spell(StandIns(sentence, attempt.standInStyle, attempt.count).masked()));
  // A short text may join the frame's last token.
  const std::int64_t tokens = std::max<std::int64_t>(std::ssize(source) - overhead, 0);
  if (tokens > longest || std::ssize(source) > program.max_length)
    return halveOrCopy(attempt, tooLong);

  checkSequence(program, inputSide(program), source);
  if (std::optional<Passages> recalled = recall(attempt, source))
    return std::move(*recalled);
  const Demands demands{.figures = {attempt.text, Notation::named(pair.source.code),
                                    Notation::named(pair.target.code)},
                        .terms = resources.glossary
                                     ? resources.glossary->find(*attempt.line, attempt.text)
                                     : std::vector<FoundTerm>()};
  const auto resume = [this, attempt, demands, source](const Outcome &outcome) {
    return conclude(attempt, demands, source, outcome);
  };
  const std::int64_t cap =
      std::max({outputCap(tokens), attempt.raisedLimit, std::ssize(attempt.forced) + tokens});
  const FrameLength frameLength = frame.measure(source);
  return {{.source = std::move(source),
           .constraints = {.maxLength = maxLength > 0 ? 0 : static_cast<int>(cap),
                           .frame = frameLength,
                           .banned = attempt.bansUnknown ? tokenizer.unknownToken() : noToken,
                           .keepsAllFinished = !demands.empty(),
                           .firstToken = tokenizer.firstToken(),
                           .prefix = attempt.forced,
                           .questioner = missingCapitals.questioner()},
           .resume = resume}};
}

Passages SentenceMethod::conclude(const Attempt &attempt, const Demands &demands,
                                  const Sequence &source, const Outcome &outcome) const {
  if (outcome.ending == Ending::NonFinite)
    return {Passage::copy("", {Notice::nonFinite()})};
  // The best alone decides on another try, so that asking for runners-up never changes the text.
  auto best = read(attempt, demands, outcome);
  if (const Flaw *flaw = std::get_if<Flaw>(&best))
    return remedy(attempt, *flaw, outcome);
  std::vector candidates{std::get<Candidate>(std::move(best))};
  if (echoes(attempt, candidates.front()) &&
      (attempt.hasOtherStandIns() || attempt.fallback ||
       (!attempt.wasEchoed && attempt.text.size() >= 2 * shortestToHalve)))
    return remedy(attempt, Flaw::Echo, outcome);

  for (const Hypothesis &hypothesis : outcome.runnersUp)
    if (auto other = read(attempt, demands, hypothesis); std::holds_alternative<Candidate>(other))
      candidates.push_back(std::get<Candidate>(std::move(other)));
  const auto isFaithful = [&](const Candidate &candidate) {
    return candidate.misses.empty() &&
           (candidate.hypothesis.tokens == outcome.tokens || !echoes(attempt, candidate));
  };
  // A caller who sets a limit expects to lose what is past it.
  if (!candidates.front().isCut && !demands.empty()) {
    if (std::ranges::none_of(candidates, isFaithful))
      return insist(attempt, accept(attempt, source, std::move(candidates)));
    std::erase_if(candidates, std::not_fn(isFaithful));
  }
  return finish(attempt, accept(attempt, source, std::move(candidates)));
}

bool SentenceMethod::echoes(const Attempt &attempt, const Candidate &candidate) const {
  return pair.differ && (isEcho(attempt.text, candidate.text) ||
                         (isPrompted() && isVerbatim(attempt.text, candidate.text)));
}

/// Adds the notices about the first of `candidates`, which is the translation.
SentenceMethod::Draft SentenceMethod::accept(const Attempt &attempt, const Sequence &source,
                                             std::vector<Candidate> candidates) const {
  candidates.resize(std::min(candidates.size(), wanted));
  const Hypothesis &best = candidates.front().hypothesis;
  Passage passage{.origin = TokenPair{.source = source, .target = best.tokens}};
  if (candidates.front().isCut)
    passage.notices.push_back(Notice::cutOff(std::ssize(best.tokens), program.max_length));
  else if (echoes(attempt, candidates.front()))
    passage.notices.push_back({Notice::Kind::Untranslated, "the model left a sentence as it was"});
  else if (judgeLength(attempt.text, candidates.front().text, pair.source) == Length::Curt)
    passage.notices.push_back(
        {Notice::Kind::ShortTranslation, "a translation is much shorter than its source"});
  if (isPrompted() && !candidates.front().isCut &&
      answersQuestion(attempt.text, candidates.front().text, pair.target))
    passage.notices.push_back({Notice::Kind::Commentary,
                               "the model may have answered a question, and not translated it"});
  else if (candidates.front().hadCommentary)
    passage.notices.push_back(
        {Notice::Kind::Commentary,
         "the model wrote more than a translation, and the rest was dropped"});
  return {.source = source, .candidates = std::move(candidates), .passage = std::move(passage)};
}

std::variant<SentenceMethod::Candidate, SentenceMethod::Flaw>
SentenceMethod::read(const Attempt &attempt, const Demands &demands,
                     const Hypothesis &hypothesis) const {
  bool isCut = hypothesis.ending == Ending::LengthLimit;
  if (isCut && maxLength == 0 && !isPrompted())
    return Flaw::Runaway;
  const std::optional<std::u32string> written = missingCapitals.write(hypothesis);
  if (!written)
    return Flaw::UnknownToken;

  const StandIns standIns(attempt.text, attempt.standInStyle, attempt.count);
  const Reply reply =
      isPrompted() ? readReply(standIns.masked(), *written, pair) : Reply{.translation = *written};
  isCut = isCut && !reply.endsAtLineBreak;
  std::u32string text = tidy(reply.translation);
  if (isPrompted() && isChat(standIns.masked(), text, pair))
    return Flaw::Chat;
  const Length length = judgeLength(standIns.masked(), text, pair.source);
  if (length == Length::TooLong)
    return Flaw::Runaway;
  if (isCut && maxLength == 0)
    return attempt.raisedLimit > 0 ? Flaw::Runaway : Flaw::OutOfTokens;
  // A caller who sets a limit expects to lose what is past it.
  if (length == Length::TooShort && (!isCut || text.empty()))
    return Flaw::Omission;

  if (attempt.isFragment)
    endLike(attempt.text, text);
  auto restored = standIns.restore(text);
  if (!restored)
    return Flaw::LostSpan;
  demands.figures.mendSeparators(*restored);
  restoreTypography(attempt.text, *restored);
  std::vector<Miss> misses = findMisses(attempt, demands, *restored);
  return Candidate{.hypothesis = hypothesis,
                   .text =
                       isAllCapitals(attempt.text) ? toCapitals(*restored, pair.target) : *restored,
                   .misses = std::move(misses),
                   .isCut = isCut,
                   .hadCommentary = reply.hadCommentary};
}

Passages SentenceMethod::remedy(Attempt attempt, Flaw flaw, const Hypothesis &flawed) const {
  switch (flaw) {
  case Flaw::UnknownToken:
    attempt.bansUnknown = true;
    return withWarning(Notice::Kind::UnknownToken,
                       "the model cannot write a character that it wanted, and chose other words",
                       begin(attempt));
  case Flaw::OutOfTokens:
    attempt.raisedLimit = raiseLimit(attempt.text, decodeUtf8(tokenizer.decode(flawed.tokens)),
                                     std::ssize(flawed.tokens));
    return begin(attempt);
  case Flaw::Runaway:
    return halveOrCopy(attempt, "a translation was implausibly long");
  case Flaw::Omission:
    return halveOrCopy(attempt, "a translation was implausibly short");
  case Flaw::Echo:
  case Flaw::Chat:
  case Flaw::LostSpan:
    break;
  }
  // Stand-ins can also make a sentence look like code, which a model has learnt to copy.
  if (attempt.hasOtherStandIns()) {
    ++attempt.standInStyle;
    return begin(attempt);
  }
  if (attempt.fallback)
    return finish(attempt.fallback->attempt, attempt.fallback->draft);
  // A model that chats about a sentence would do no better with its halves.
  if (flaw == Flaw::Chat)
    return withWarning(Notice::Kind::Untranslated,
                       "the model's reply was no translation, so text was copied",
                       divide(attempt, {}));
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
  if (attempt.fallback)
    return finish(attempt.fallback->attempt, attempt.fallback->draft);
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
