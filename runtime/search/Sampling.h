#pragma once

#include "runtime/search/Search.h"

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

} // namespace heddle::runtime
