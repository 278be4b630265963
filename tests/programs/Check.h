// Checks of a compiled model that need the runtime alone, and so can run on another machine.
#pragma once

#include "compiler/check/harness/Pairs.h"

#include <nlohmann/json.hpp>

namespace heddle {
// NOLINTNEXTLINE(readability-identifier-naming)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pairs, sources, targets)
} // namespace heddle

namespace heddle::testing {

using runtime::Sequence;

struct Expectation {
  Pairs pairs;
  /// The reference interpreter's, and the `distance` allowed from them.
  std::vector<float> logits;
  double tolerance = 0;
  /// Batches of the pairs repeated grow to about this many target tokens, to reach the forms that
  /// kernels have for many rows.
  int mostRows = 0;
  /// What another processor has computed, if the logits must have the same bits.
  std::vector<float> elsewhere = {};
};

// NOLINTBEGIN(readability-identifier-naming)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Expectation, pairs, logits, tolerance, mostRows, elsewhere)
// NOLINTEND(readability-identifier-naming)

/// Says which of these do not hold:
///  - the forward pass equals the reference, and has the bits that it had elsewhere;
///  - its bits are the same for each pair alone, and in ever larger batches;
///  - decoding one token at a time, through the caches, equals the forward pass;
///  - on a GPU, nothing crosses in a step but its table and its candidates.
std::vector<std::string> check(const runtime::Model &model, const Expectation &expected);

} // namespace heddle::testing
