#pragma once

#include "runtime/training/data/Dataset.h"
#include "runtime/training/store/Checkpoints.h"

#include <optional>

namespace heddle::runtime {

/// Scores a learner's weights on held-out pairs, and leaves them as they were.
class Validator {
public:
  Validator(const Dataset &data, const Tokenizer &tokenizer, const Recipe &recipe, Learner &learner)
      : data(data), pairs(data.loadAll()), tokenizer(tokenizer), recipe(recipe), learner(learner) {}

  /// Tries the current weights and their mean with the snapshots, and calls `withBetter` while the
  /// learner holds the better of the two. Throws Diverged.
  ValidationResult validate(const RunState &state, const Checkpoints &checkpoints,
                            const std::function<void(const ValidationScore &)> &withBetter);

private:
  double loss();
  /// Translates by greedy search, with the code that a translator has.
  [[nodiscard]] double bleu(const Model &model) const;

  const Dataset &data;
  const Batch pairs;
  const Tokenizer &tokenizer;
  const Recipe &recipe;
  Learner &learner;
};

} // namespace heddle::runtime
