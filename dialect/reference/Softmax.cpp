// The ops that take the softmax of logits.
#include "dialect/reference/Semantics.h"

#include <cmath>
#include <numeric>

namespace heddle::reference {

double logSumExp(std::span<const float> logits) {
  const double largest = std::ranges::max(logits);
  double total = 0;
  for (const float logit : logits)
    total += std::exp(logit - largest);
  return largest + std::log(total);
}

static std::vector<double> logSoftmax(std::span<const float> logits) {
  const double normalizer = logSumExp(logits);
  std::vector<double> result;
  for (const float logit : logits)
    result.push_back(logit - normalizer);
  return result;
}

static std::vector<Matrix> evaluate(CrossEntropyOp op, const Values &values) {
  const Matrix &logits = values[op.getLogits()];
  const double smoothing = settingOf(values[op.getSettings()], Setting::LabelSmoothing);
  Matrix loss(logits.height, 1), plain(logits.height, 1), gradient(logits.height, logits.width);
  for (int64_t r = 0; r < logits.height; r++) {
    const int label = values.tokens(op.getSequences())[r].label;
    if (label < 0)
      continue;
    const std::vector<double> all = logSoftmax(logits.row(r));
    double sum = 0;
    for (int64_t c = 0; c < logits.width; c++) {
      const double wanted = smoothing / logits.width + (c == label ? 1 - smoothing : 0);
      sum -= wanted * all[c];
      gradient(r, c) = std::exp(all[c]) - wanted;
    }
    loss(r, 0) = sum;
    plain(r, 0) = -all[label];
  }
  return {loss, plain, gradient};
}

std::vector<Matrix> evaluate(CandidatesOp op, const Values &values, int count) {
  Matrix logits = values[op.getLogits()];
  Matrix scores(logits.height, count), ids(logits.height, count);
  for (int64_t r = 0; r < logits.height; r++) {
    if (const int banned = values.tokens(op.getSequences())[r].banned; banned >= 0)
      logits(r, banned) = -INFINITY;
    const std::vector<double> all = logSoftmax(logits.row(r));
    std::vector<int> order(all.size());
    std::iota(order.begin(), order.end(), 0);
    llvm::sort(order, [&](int a, int b) { return std::pair(-all[a], a) < std::pair(-all[b], b); });
    for (int i = 0; i < count; i++) {
      scores(r, i) = static_cast<float>(all[order[i]]);
      ids(r, i) = static_cast<float>(order[i]);
    }
  }
  return {scores, ids};
}

void defineSoftmaxOps(Semantics &semantics) { semantics.define<CrossEntropyOp>(evaluate); }

} // namespace heddle::reference
