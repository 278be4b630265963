#pragma once

#include "runtime/training/Checkpoints.h"
#include "runtime/training/Dataset.h"

#include <optional>

namespace heddle::runtime {

/// The outcome of one validation.
struct Verdict {
  /// The losses of the current weights, and of their mean with the latest snapshots.
  double currentLoss = 0;
  std::optional<double> averageLoss;
  /// Of the better of the two.
  Score score;
};

/// Scores a learner's weights on held-out pairs, and leaves its images as they were.
class Validator {
public:
  Validator(const Dataset &data, const Tokenizer &tokenizer, const Recipe &recipe, Learner &learner)
      : data(data), tokenizer(tokenizer), recipe(recipe), learner(learner) {}

  /// The verdict, and the weights that it scores. Throws Diverged.
  std::pair<Verdict, Tensors> judge(const RunState &state, const Checkpoints &checkpoints);

private:
  double loss();
  /// By greedy search, with the code that a translator has.
  double bleu();

  const Dataset &data;
  const Tokenizer &tokenizer;
  const Recipe &recipe;
  Learner &learner;
};

} // namespace heddle::runtime
