#include "compiler/probe/Discrepancy.h"

#include "dialect/reference/Semantics.h"

#include <cmath>

namespace heddle {

Discrepancy discrepancyOf(std::span<const float> actual, std::span<const float> expected,
                          size_t vocabulary) {
  Discrepancy discrepancy;
  const size_t tokens = expected.size() / vocabulary;
  for (size_t token = 0; token < tokens; token++) {
    const auto p = expected.subspan(token * vocabulary, vocabulary);
    const auto q = actual.subspan(token * vocabulary, vocabulary);
    const double pTotal = reference::logSumExp(p), qTotal = reference::logSumExp(q);
    for (const auto [x, y] : llvm::zip(p, q))
      discrepancy.divergence += std::exp(x - pTotal) * ((x - pTotal) - (y - qTotal));
    if (std::ranges::max_element(p) - p.begin() == std::ranges::max_element(q) - q.begin())
      discrepancy.sameChoice++;
  }
  const auto count = static_cast<double>(tokens);
  return {std::isnan(discrepancy.divergence) ? INFINITY : discrepancy.divergence / count,
          discrepancy.sameChoice / count};
}

} // namespace heddle
