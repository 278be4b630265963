#include "runtime/search/Rules.h"

#include "runtime/support/Task.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace heddle::runtime {
namespace {

/// For a model whose output does not follow its input, and that names no limit.
constexpr std::int64_t defaultNewTokens = 128;

SearchOptions checkedFor(const heddle_program &program, const SearchOptions &options) {
  checkOptions(options, program);
  return options;
}

Token defaultFirstTokenOf(const heddle_program &program) {
  const Token ofPair = Task::of(program).defaultPair().frame.firstToken;
  return ofPair != noToken ? ofPair : static_cast<Token>(generationOf(program).first_token);
}

} // namespace

Rules::Rules(const heddle_program &program, const SearchOptions &options)
    : program(program), options(checkedFor(program, options)),
      otherStops(asSpan(taskOf(program).stop_tokens)),
      lastToken(options.lastToken.value_or(generationOf(program).last_token)),
      lengthPenalty(options.lengthPenalty.value_or(generationOf(program).length_penalty)),
      repetitionPenalty(
          options.repetitionPenalty.value_or(generationOf(program).repetition_penalty)),
      stopping(static_cast<heddle_stopping>(generationOf(program).stopping)),
      renormalizing(static_cast<heddle_renormalizing>(generationOf(program).renormalizing)),
      model(generationOf(program)), translates(taskOf(program).translates != 0),
      defaultFirstToken(defaultFirstTokenOf(program)),
      noRepeatNgram(options.noRepeatNgram.value_or(model.no_repeat_ngram)) {
  for (const Sequence &sequence : options.banned)
    ban(sequence);
  if (!options.keepsModelBans)
    return;
  Sequence sequence;
  for (const Token token : asSpan(taskOf(program).banned)) {
    if (token == noToken)
      ban(std::exchange(sequence, {}));
    else
      sequence.push_back(token);
  }
}

void Rules::ban(std::span<const Token> sequence) {
  if (sequence.size() == 1)
    bannedTokens.push_back(sequence.front());
  else
    bannedSequences.emplace_back(sequence.begin(), sequence.end());
}

std::int64_t Rules::givenLength(std::int64_t inputLength) const {
  return hasSource(program) ? 1 : inputLength;
}

std::int64_t Rules::defaultLimit(std::int64_t inputLength, const Constraints &constraints) const {
  const std::int64_t own =
      model.max_new_tokens > 0 ? model.max_new_tokens : model.max_length - givenLength(inputLength);
  const std::int64_t required = std::max<std::int64_t>(std::ssize(constraints.prefix),
                                                       minLength(inputLength, constraints) - 1);
  // A vocabulary that favours the source language can double the count of an honest translation.
  const std::int64_t text = inputLength - constraints.frame.before - constraints.frame.after;
  const std::int64_t usual = std::max<std::int64_t>(
      required + (translates ? (3 * text) + 16 : defaultNewTokens), constraints.maxLength);
  if (own <= required)
    return usual;
  // A translator's own limit is that of its longest sentence, for which no cache has room to spare.
  return translates ? std::min(own, usual) : own;
}

int Rules::lengthLimit(std::int64_t inputLength, const Constraints &constraints) const {
  std::int64_t limit =
      options.maxLength > 0 ? options.maxLength : defaultLimit(inputLength, constraints);
  if (constraints.maxLength > 0)
    limit = std::min<std::int64_t>(limit, constraints.maxLength);
  // The last token to be generated is never read, and so needs no position.
  return static_cast<int>(std::min(limit, program.max_length + 1 - givenLength(inputLength)));
}

Token Rules::firstToken(const Constraints &constraints) const {
  return options.firstToken.value_or(constraints.firstToken != noToken ? constraints.firstToken
                                                                       : defaultFirstToken);
}

int Rules::minLength(std::int64_t inputLength, const Constraints &constraints) const {
  const std::int64_t own =
      model.min_new_tokens > 0 ? model.min_new_tokens : model.min_length - givenLength(inputLength);
  // A prompt may be complete, but no translation is empty, or only a forced tag.
  const int least = firstToken(constraints) != noToken ? 2 : 1;
  return options.minLength.value_or(
      std::max<std::int64_t>(own, hasSource(program) || translates ? least : 0));
}

float Rules::beamMargin(int nBest) const {
  // The beams that a margin drops are the ones that would have become the runners-up.
  // A large length penalty, and a search that waits for the bound, mean beams to catch up late.
  const bool keepsAll = nBest > 1 || lengthPenalty > 1 || stopping == HEDDLE_STOP_AT_BOUND;
  return options.beamMargin.value_or(keepsAll ? INFINITY : defaultBeamMargin(program));
}

double Rules::lengthDivisor(int length) const {
  return std::pow(options.paperLengthPenalty ? (5.0 + length) / 6 : length, double{lengthPenalty});
}

Token Rules::stepBan(bool isTooEarlyToEnd) const {
  if (isTooEarlyToEnd && renormalizing != HEDDLE_RENORMALIZE_NOTHING)
    return static_cast<Token>(program.end_token);
  return renormalizing == HEDDLE_RENORMALIZE_ALL && !bannedTokens.empty() ? bannedTokens.front()
                                                                          : noToken;
}

bool Rules::readsContext() const {
  return noRepeatNgram > 0 || !bannedSequences.empty() || repetitionPenalty != 1;
}

int Rules::likelyBans() const {
  // Ranking takes time by the square of the candidates, so past a few it is faster to read a row.
  constexpr int few = 3;
  return std::min(static_cast<int>(bannedTokens.size()), few) + (readsContext() ? few : 0) +
         (renormalizing == HEDDLE_RENORMALIZE_NOTHING ? 1 : 0);
}

std::size_t Rules::mostBans() const {
  return bannedTokens.size() + bannedSequences.size() + otherStops.size() + program.max_length;
}

void Rules::findBans(std::span<const Token> context, Sequence &bans) const {
  const auto banEndOf = [&](std::span<const Token> sequence) {
    const std::span beginning = sequence.first(sequence.size() - 1);
    if (beginning.size() <= context.size() &&
        std::ranges::equal(beginning, context.last(beginning.size())))
      bans.push_back(sequence.back());
  };
  bans.insert(bans.end(), bannedTokens.begin(), bannedTokens.end());
  for (const Sequence &sequence : bannedSequences)
    banEndOf(sequence);
  for (std::size_t first = 0; noRepeatNgram > 0 && first + noRepeatNgram <= context.size(); ++first)
    banEndOf(context.subspan(first, noRepeatNgram));
}

} // namespace heddle::runtime
