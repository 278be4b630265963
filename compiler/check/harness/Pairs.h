// What compiled code is run on, and how its results are compared.
#pragma once

#include "runtime/exec/Runner.h"

namespace heddle {

struct Pairs {
  std::vector<runtime::Sequence> sources, targets;

  /// Seeded pairs of the given lengths, over the tokens below `vocabulary`.
  static Pairs random(const std::vector<std::pair<int, int>> &lengths, int vocabulary);
  /// At most `count` of them.
  [[nodiscard]] Pairs first(size_t count) const;
};

/// The largest difference between elements, relative to the largest element of `expected` or 1.
/// It is infinite if they differ in number or one is NaN.
double distance(std::span<const float> actual, std::span<const float> expected);

/// The `count` best of log softmax(logits), best first.
std::vector<float> bestScores(std::span<const float> logits, int count);

/// How far one row's candidates are from the best of its `logits`, by their scores and by those of
/// the tokens that they name.
double distance(const runtime::Candidates &found, std::span<const float> logits);

} // namespace heddle
