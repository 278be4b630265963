#pragma once

#include "runtime/search/Search.h"

#include <algorithm>

namespace heddle::runtime {

/// What every search keeps to: the model's own settings, where the options do not replace them.
///
/// A sequence's **context** is all its target tokens so far, from the start token or the prompt on.
/// Lengths count generated tokens alone.
class Rules {
public:
  /// Throws Error if an option is out of range.
  Rules(const heddle_program &program, const SearchOptions &options);

  /// The most tokens to generate for a source or a prompt of `inputLength`.
  [[nodiscard]] int lengthLimit(std::int64_t inputLength,
                                const Constraints &constraints = {}) const;
  /// How many tokens come before the end token can.
  [[nodiscard]] int minLength(std::int64_t inputLength, const Constraints &constraints = {}) const;
  /// What is generated before any other token, or noToken.
  [[nodiscard]] Token firstToken(const Constraints &constraints) const;
  /// Whether `token` ends a hypothesis.
  [[nodiscard]] bool stopsAt(Token token) const {
    return token == program.end_token || std::ranges::count(otherStops, token) > 0;
  }
  /// How far a beam may fall behind in a search for `nBest` hypotheses.
  [[nodiscard]] float beamMargin(int nBest) const;
  /// What a finished hypothesis's log-probability is divided by.
  [[nodiscard]] double lengthDivisor(int length) const;

  /// Beams are compared by their log-probabilities, whether or not anyone else wants them.
  [[nodiscard]] bool needsScores() const { return options.scored || options.beamSize > 1; }

  /// The one token that a step itself leaves out of a row's softmax, or noToken. The probability
  /// of any other banned token can be shared out only by reading its logit.
  [[nodiscard]] Token stepBan(bool isTooEarlyToEnd) const;

  /// Whether the context matters to `findBans` or to the repetition penalty.
  [[nodiscard]] bool readsContext() const;
  /// As a rule, no more of a row's best candidates are banned than this.
  [[nodiscard]] int likelyBans() const;
  /// Appends the tokens that may not follow `context`. There are at most `mostBans`.
  void findBans(std::span<const Token> context, Sequence &bans) const;
  [[nodiscard]] std::size_t mostBans() const;

  const heddle_program &program;
  const SearchOptions options;
  /// The stop tokens other than the end token.
  const std::span<const Token> otherStops;
  const Token lastToken;
  const float lengthPenalty, repetitionPenalty;
  const heddle_stopping stopping;
  const heddle_renormalizing renormalizing;

private:
  /// The tokens of a context before any is generated.
  [[nodiscard]] std::int64_t givenLength(std::int64_t inputLength) const;
  [[nodiscard]] std::int64_t defaultLimit(std::int64_t inputLength,
                                          const Constraints &constraints) const;
  void ban(std::span<const Token> sequence);

  const heddle_generation &model;
  bool translates;
  Token defaultFirstToken;
  std::size_t noRepeatNgram;
  Sequence bannedTokens;
  std::vector<Sequence> bannedSequences;
};

} // namespace heddle::runtime
