// The ops built on softmax.
#include "dialect/reference/Semantics.h"

#include <cmath>
#include <numeric>

namespace heddle::reference {

static std::vector<double> logSoftmax(std::span<const float> logits) {
  const double largest = std::ranges::max(logits);
  double total = 0;
  for (const float logit : logits)
    total += std::exp(logit - largest);
  std::vector<double> result;
  for (const float logit : logits)
    result.push_back(logit - largest - std::log(total));
  return result;
}

Matrix evaluate(AttentionOp op, const Values &values) {
  const Matrix &query = values[op.getQuery()], &key = values[op.getKey()],
               &value = values[op.getValue()];
  const int64_t heads = op.getHeadsAttr().getInt(), shared = op.getKeyValueHeadsAttr().getInt();
  const int64_t keyWidth = key.width / shared, valueWidth = value.width / shared;
  const auto side = static_cast<size_t>(sideOf(op.getKey().getType()));

  Matrix result(query.height, heads * valueWidth);
  for (int64_t r = 0; r < query.height; r++) {
    const Token &token = values.tokens(op.getSequences())[r];
    std::vector<int> visible = token.keys.at(side);
    if (op.getCausal())
      visible.resize(std::min<size_t>(visible.size(), token.position + 1));
    const auto eachKey = [&](auto f) {
      return Matrix::of(1, std::ssize(visible), [&](int64_t, int64_t j) { return f(j); }).elements;
    };

    for (int64_t head = 0; head < heads; head++) {
      const int64_t group = head / (heads / shared);
      const auto dot = [&](int64_t j) {
        double sum = 0;
        for (int64_t c = 0; c < keyWidth; c++)
          sum += static_cast<double>(query(r, head * keyWidth + c)) *
                 key(visible[j], group * keyWidth + c);
        return sum;
      };
      const std::vector<double> logWeights = logSoftmax(
          evaluate(op.getScore(),
                   {eachKey(dot), eachKey([&](int64_t) { return head; }),
                    eachKey([&](int64_t) { return token.position; }), eachKey(std::identity())},
                   values));
      for (int64_t c = 0; c < valueWidth; c++) {
        double sum = 0;
        for (const auto [slot, logWeight] : llvm::zip(visible, logWeights))
          sum += std::exp(logWeight) * value(slot, group * valueWidth + c);
        result(r, head * valueWidth + c) = static_cast<float>(sum);
      }
    }
  }
  return result;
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

} // namespace heddle::reference
