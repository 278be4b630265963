#pragma once

#include "runtime/training/data/Dataset.h"
#include "runtime/training/store/Checkpoints.h"

#include <optional>

namespace heddle::runtime {

/// Scores a learner's weights on held-out pairs, and leaves its images as they were.
class Validator {
public:
  Validator(const Dataset &data, const Tokenizer &tokenizer, const Recipe &recipe, Learner &learner)
      : data(data), pairs(data.loadAll()), tokenizer(tokenizer), recipe(recipe), learner(learner) {}

  /// Calls `withWinner` while the learner's values are the ones that are scored. Throws Diverged.
  Verdict judge(const RunState &state, const Checkpoints &checkpoints,
                const std::function<void(const Grade &)> &withWinner);

private:
  double loss();
  /// By greedy search, with the code that a translator has.
  [[nodiscard]] double bleu(const Model &model) const;

  const Dataset &data;
  const Batch pairs;
  const Tokenizer &tokenizer;
  const Recipe &recipe;
  Learner &learner;
};

} // namespace heddle::runtime
