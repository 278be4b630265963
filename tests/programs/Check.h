// Checks of a compiled model that need the runtime alone, and so can run on another machine.
#pragma once

#include "runtime/core/Runner.h"

#include <nlohmann/json.hpp>

namespace heddle::testing {

using runtime::Sequence;

struct Pairs {
  std::vector<Sequence> sources, targets;

  /// Seeded pairs of the given lengths, over the tokens below `vocabulary`.
  static Pairs random(const std::vector<std::pair<int, int>> &lengths, int vocabulary);
};

struct Expectation {
  Pairs pairs;
  /// The reference interpreter's, and the `distance` allowed from them.
  std::vector<float> logits;
  double tolerance = 0;
  /// Batches of the pairs repeated grow to about this many target tokens, to reach the forms that
  /// kernels have for many rows.
  int mostRows = 0;
};

// NOLINTBEGIN(readability-identifier-naming)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pairs, sources, targets)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Expectation, pairs, logits, tolerance, mostRows)
// NOLINTEND(readability-identifier-naming)

/// The largest difference between elements, relative to the largest element of `expected` or 1.
/// It is infinite if they differ in number or one is NaN.
double distance(std::span<const float> actual, std::span<const float> expected);

/// The `count` best of log softmax(logits), best first.
std::vector<float> bestScores(std::span<const float> logits, int count);

/// Says which of these do not hold:
///  - the forward pass equals the reference;
///  - its bits are the same for each pair alone, and in ever larger batches;
///  - decoding one token at a time, through the caches, equals the forward pass;
///  - on a GPU, nothing crosses in a step but its table and its candidates.
std::vector<std::string> check(const runtime::Model &model, const Expectation &expected);

} // namespace heddle::testing
