#pragma once

#include "runtime/exec/Runner.h"
#include "runtime/search/Rules.h"

#include "runtime/search/Search.h"
#include <array>

namespace heddle::runtime {

struct Choice {
  Token token;
  float logProbability;

  /// Likeliest first, and then by id.
  static bool precedes(const Choice &a, const Choice &b) {
    return a.logProbability != b.logProbability ? a.logProbability > b.logProbability
                                                : a.token < b.token;
  }
};

/// Draws one of `choices`, which it reorders, as `randomBits` decide. There is at least one, and
/// their log-probabilities may all be off by one amount.
Choice draw(std::span<Choice> choices, const Sampling &sampling, std::uint64_t randomBits);

/// Turns the model's answer for one row into the tokens that may come next, by the rules.
///
/// The few candidates that a step gives are nearly always enough. Where they are not, and for
/// sampling and the repetition penalty, it reads the row's logits, so its result is always that of
/// applying the rules to the whole vocabulary. It allocates only when it is made.
class Chooser {
public:
  Chooser(const Rules &rules, Device &device);

  struct Row {
    Candidates candidates;
    /// May be empty unless the rules read it.
    std::span<const Token> context;
    /// Besides those of the rules. Either may be noToken.
    std::array<Token, 2> bans;
    /// What the step has left out of the softmax, which is among the bans or noToken.
    Token stepBan;
    /// How many of the candidates to look at. A batch may have more, which must change nothing.
    int width;
    std::uint64_t randomBits;
  };

  /// How many candidates a row should have, given so many bans of its own that the model ignores.
  [[nodiscard]] int candidatesNeeded(int ownBans) const;
  /// Best first, and valid until the next call. If every token is banned, it is the end token.
  /// There are none if the model's answer is not made of finite numbers.
  std::span<const Choice> choose(const Row &row);

private:
  bool takeCandidates(const Row &row);
  bool shareOutBans(const Row &row);
  bool takeLogits(const Row &row);
  void penalizeRepeats(std::span<const Token> context);

  const Rules &rules;
  Device &device;
  std::int64_t vocabulary;
  /// The choices that one row can use.
  int wanted;
  bool needsLogits, renormalizes;
  Sequence bans;
  /// Room for a set of tokens, such as those of the bans or of the context.
  Sequence distinct;
  std::vector<float> logits;
  std::vector<Choice> choices;
};

} // namespace heddle::runtime
