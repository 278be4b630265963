// The part of SentenceMethod that makes a translation keep its source's figures, use the glossary's
// terms, and follow the memory.
#include "runtime/session/SentenceMethod.h"
#include "runtime/support/Utf8.h"
#include "runtime/text/MarkPlacement.h"
#include "runtime/text/StandIns.h"

namespace heddle::runtime {
namespace {

std::u32string substituted(Text sentence, std::span<const Substitution> substitutions) {
  std::u32string result;
  std::size_t done = 0;
  for (const auto &[begin, end, text] : substitutions) {
    result.append(sentence.substr(done, begin - done)).append(text);
    done = end;
  }
  return result.append(sentence.substr(done));
}

/// Adds `more` to the ordered `substitutions`, unless it overlaps one. Returns whether it did.
bool addSubstitution(std::vector<Substitution> &substitutions, Substitution more) {
  const auto next = std::ranges::upper_bound(substitutions, more.begin, {}, &Substitution::end);
  if (next != substitutions.end() && next->begin < more.end)
    return false;
  substitutions.insert(next, std::move(more));
  return true;
}

/// The term's target, with a capital if the sentence has given one to its source.
Substitution targetOf(const FoundTerm &found, Text sentence) {
  std::u32string target = found.term->targets.front();
  if (found.place.begin == 0 && isUpper(sentence.front()) && std::ranges::none_of(target, isUpper))
    target.front() = toUpper(target.front());
  return {.begin = found.place.begin, .end = found.place.end, .text = std::move(target)};
}

/// Where the word begins, among the translation's tokens, that attends most to `place` in `seen`.
std::size_t tokenFor(const AttentionMap &attention, Text seen, Range place) {
  const std::vector<Range> words = findWords(seen);
  const std::vector<int> owners = wordsOfTokens(attention.source, seen, words);
  std::size_t best = 0, word = 0;
  float most = 0;
  for (std::size_t row = 0; row < attention.target.size(); ++row) {
    const std::u32string token = decodeUtf8(attention.target[row]);
    if (isSpace(at(token, 0)) || isUnspaced(at(token, 0)))
      word = row;
    float weight = 0;
    for (std::size_t column = 0; column < owners.size(); ++column)
      if (owners[column] >= 0 && words[owners[column]].begin >= place.begin &&
          words[owners[column]].begin < place.end)
        weight += attention.at(row, column);
    if (weight > most)
      std::tie(most, best) = std::pair(weight, word);
  }
  return best;
}

} // namespace

std::u32string SentenceMethod::Attempt::given() const { return substituted(text, rewrites); }

std::vector<SentenceMethod::Miss> SentenceMethod::findMisses(const Attempt &attempt,
                                                             const Demands &demands,
                                                             std::u32string &translation) const {
  std::vector<Miss> misses;
  for (Substitution &figure : demands.figures.changedIn(translation))
    misses.push_back({.wanted = std::move(figure), .isTerm = false});
  for (const FoundTerm &found : demands.terms) {
    const std::optional<std::size_t> place = found.term->findIn(translation);
    const bool holdsAtom = std::ranges::any_of(found.place.in(attempt.text), isAtom);
    if (!place && !(holdsAtom && found.term->isKept))
      misses.push_back({.wanted = targetOf(found, attempt.text), .isTerm = true});
    // A model may lack the capital, and so have been given the term in lower case.
    if (const Text first = Text(found.term->targets.front()).substr(0, 1);
        place && !isLetter(at(translation, *place - 1)) && !coverage.covers(first) &&
        translation[*place] == toLower(first.front()))
      translation[*place] = first.front();
  }
  return misses;
}

/// What the model can be given for `wanted`, if anything.
std::optional<Substitution> SentenceMethod::readable(const Attempt &attempt,
                                                     Substitution wanted) const {
  if (!coverage.covers(Text(wanted.text).substr(0, 1)))
    wanted.text.front() = toLower(wanted.text.front());
  const Text replaced = attempt.text.substr(wanted.begin, wanted.end - wanted.begin);
  const bool isReadable = std::ranges::all_of(findWords(wanted.text), [&](Range word) {
    return coverage.covers(word.in(wanted.text)) && !StandIns::looksLikeOne(word.in(wanted.text));
  });
  if (!isReadable || std::ranges::any_of(replaced, isAtom))
    return std::nullopt;
  return wanted;
}

/// Each remedy is harder on the grammar than the one before. First, what is missing is written into
/// the source as the target should have it. Then a term is forced where the model put other words
/// for it, and the search goes on from there. Last, what is still missing becomes a protected span.
Passages SentenceMethod::insist(Attempt attempt, const Draft &draft) const {
  const Candidate &best = draft.candidates.front();
  if (!attempt.fallback ||
      best.misses.size() < attempt.fallback->draft.candidates.front().misses.size())
    keepAsFallback(attempt, draft);

  const std::u32string given = attempt.given();
  for (const Miss &miss : best.misses)
    if (auto rewrite = miss.isTerm ? readable(attempt, miss.wanted) : miss.wanted)
      addSubstitution(attempt.rewrites, std::move(*rewrite));
  if (attempt.given() != given) {
    attempt.forced.clear();
    return begin(attempt);
  }

  const auto term = std::ranges::find_if(best.misses, &Miss::isTerm);
  const auto forced = term == best.misses.end() ? std::nullopt : readable(attempt, term->wanted);
  if (!forced || !canAlign() || attempt.timesForced >= attempt.rewrites.size())
    return protect(attempt, best.misses);
  return withAttention({.source = draft.source, .target = best.hypothesis.tokens},
                       [this, attempt, best, forced](const AttentionMap &attention) {
                         return force(attempt, best, *forced, attention);
                       });
}

Passages SentenceMethod::force(Attempt attempt, const Candidate &best, const Substitution &term,
                               const AttentionMap &attention) const {
  // The words before the term may have been rewritten too.
  const auto later =
      std::ranges::lower_bound(attempt.rewrites, term.begin, {}, &Substitution::begin);
  const std::size_t place =
      substituted(attempt.text.substr(0, term.begin), {attempt.rewrites.begin(), later}).size();
  const std::size_t row = tokenFor(attention, attempt.given(), {place, place + term.text.size()});

  // The search forces a language's tag by itself.
  const Sequence &tokens = best.hypothesis.tokens;
  const std::ptrdiff_t tags = !tokens.empty() && tokens.front() == tokenizer.firstToken() ? 1 : 0;
  attempt.forced.assign(tokens.begin() + tags,
                        tokens.begin() + std::max(static_cast<std::ptrdiff_t>(row), tags));
  std::u32string words = term.text;
  if (const char32_t capital = toUpper(words.front()); !attempt.forced.empty())
    words.insert(0, U" ");
  else if (isUpper(attempt.text.front()) && coverage.covers({&capital, 1}))
    words.front() = capital;
  std::ranges::copy(tokenizer.encodeBare(encodeUtf8(words)), std::back_inserter(attempt.forced));
  ++attempt.timesForced;

  const auto isWritable = [&](Token token) {
    return token != tokenizer.unknownToken() && columnOf(program, token) >= 0;
  };
  if (std::ssize(attempt.forced) + 2 >= program.max_length ||
      !std::ranges::all_of(attempt.forced, isWritable))
    return protect(attempt, best.misses);
  return begin(attempt);
}

void SentenceMethod::keepAsFallback(Attempt &attempt, Draft draft) {
  for (const auto &[wanted, isTerm] : draft.candidates.front().misses) {
    const std::string source =
        attempt.line->copy(attempt.text.substr(wanted.begin, wanted.end - wanted.begin));
    draft.passage.notices.push_back(
        isTerm ? Notice{Notice::Kind::MissingTerm,
                        fmt::format("the translation lacks '{}', the glossary's term for '{}'",
                                    encodeUtf8(wanted.text), source)}
               : Notice{Notice::Kind::ChangedFigure,
                        fmt::format("the translation has lost or changed '{}'", source)});
  }
  attempt.fallback = std::make_shared<const Fallback>(
      Fallback{.attempt = {.marked = attempt.marked, .line = attempt.line, .text = attempt.text},
               .draft = std::move(draft)});
}

Passages SentenceMethod::protect(Attempt attempt, std::span<const Miss> misses) const {
  std::vector<Substitution> spans;
  for (const Miss &miss : misses)
    addSubstitution(spans, miss.wanted);
  attempt.rewrites.clear();
  attempt.forced.clear();
  attempt.line = std::make_shared<const ProtectedText>(*attempt.line, attempt.text, spans);
  attempt.text = attempt.line->text();
  return begin(attempt);
}

std::optional<Passages> SentenceMethod::recall(const Attempt &attempt,
                                               const Sequence &source) const {
  if (resources.memory == nullptr || attempt.isFragment || attempt.count)
    return std::nullopt;
  const auto entry =
      resources.memory->find(attempt.line->copy(attempt.text), {}, /*takesDrafts=*/false);
  if (!entry)
    return std::nullopt;
  // The target gets the sentence's own atoms, so that no mark is put inside one.
  std::u32string text = decodeUtf8(entry->target);
  std::erase_if(text, isMarker);
  std::ranges::replace_if(text, [](char32_t c) { return c < U' '; }, U' ');
  for (const char32_t c : attempt.text)
    if (const std::size_t place = isAtom(c) ? text.find(attempt.line->spanOf(c)) : Text::npos;
        place != Text::npos)
      text.replace(place, attempt.line->spanOf(c).size(), 1, c);

  Candidate candidate{.text = text};
  if (Sequence tokens = tokenizer.encodeTarget(coverage.spell(StandIns(text, 0).masked()));
      std::ssize(tokens) < program.max_length)
    candidate.hypothesis.tokens = std::move(tokens);
  return finish(attempt, {.source = source, .candidates = {std::move(candidate)}});
}

} // namespace heddle::runtime
