#pragma once

#include <cstddef>
#include <span>

namespace heddle {

/// How two sets of logits differ, as means over their tokens.
struct Discrepancy {
  /// The Kullback-Leibler divergence, in nats. It is infinite if a logit is NaN.
  double divergence = 0;
  /// The share of tokens for which both have the same best candidate.
  double sameChoice = 0;
};

/// Both `actual` and `expected` are [tokens, vocabulary].
Discrepancy discrepancyOf(std::span<const float> actual, std::span<const float> expected,
                          size_t vocabulary);

} // namespace heddle
