// Attention and its gradients.
#include "dialect/ir/Noise.h"
#include "dialect/reference/Semantics.h"

#include <cmath>
#include <numeric>

using namespace mlir;

namespace heddle::reference {
namespace {

double dot(std::span<const float> a, std::span<const float> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                            [](double x, double y) { return x * y; });
}

/// One head of one query, and the keys that it sees.
struct Head {
  /// This head's columns of the query's row of `matrix`.
  template <class M>
  auto own(M &matrix) {
    const int64_t width = matrix.width / op.getHeads();
    return std::span(matrix.elements).subspan(row * matrix.width + head * width, width);
  }

  /// The columns of a key's row of `matrix` that this head shares with its group.
  template <class M>
  auto shared(M &matrix, int64_t key) {
    const int64_t width = matrix.width / op.getKeyValueHeads();
    const int64_t group = head / (op.getHeads() / op.getKeyValueHeads());
    return std::span(matrix.elements).subspan(key * matrix.width + group * width, width);
  }

  Head(AttendingOpInterface op, const Values &values, int64_t row, int64_t head)
      : op(op), values(values), row(row), head(head) {
    const Token &token = values.tokens(op.getSequences())[row];
    keys = token.keys.at(static_cast<size_t>(sideOf(op.getKey().getType())));
    if (op.getCausal())
      keys.resize(std::min<size_t>(keys.size(), token.position + 1));
    const size_t skipped =
        op.getWindow() > 0 ? keys.size() - std::min(keys.size(), op.getWindow()) : 0;
    keys.erase(keys.begin(), keys.begin() + static_cast<ptrdiff_t>(skipped));
    for (const auto [j, key] : llvm::enumerate(keys)) {
      arguments[0].push_back(dot(own(values[op.getQuery()]), shared(values[op.getKey()], key)));
      arguments[1].push_back(head);
      arguments[2].push_back(token.position);
      arguments[3].push_back(skipped + j);
      kept.push_back(op.getSite() ? keptShare(token, values[op.getSite()], op.getDropout(),
                                              noiseColumnsPerHead * head + skipped + j)
                                  : 1);
    }
    logits = eachKey(op.getScore());
    peak = std::ranges::max(logits);
    for (const float logit : logits)
      total += std::exp(logit - peak);
  }

  std::vector<float> eachKey(Region &region) const { return evaluate(region, arguments, values); }
  [[nodiscard]] double weight(size_t j) const { return std::exp(logits[j] - peak) / total; }

  /// The gradient by the softmax's weight of key `j`, given that by the result.
  double byWeight(Value gradient, size_t j) {
    return kept[j] * dot(own(values[gradient]), shared(values[op.getValue()], keys[j]));
  }

  /// dlogit * derivative for each key, in the terms of `gradient`, which is a gradient op.
  template <class Op>
  std::vector<float> contributions(Op gradient, double mean) {
    std::vector<float> result = eachKey(gradient.getDerivative());
    for (size_t j = 0; j < keys.size(); j++)
      result[j] *= weight(j) * (byWeight(gradient.getGradient(), j) - mean);
    return result;
  }

  /// The same, from the statistics that it is given.
  template <class Op>
  std::vector<float> contributions(Op gradient) {
    peak = values[gradient.getPeak()](row, head);
    total = values[gradient.getTotal()](row, head);
    return contributions(gradient, values[gradient.getMean()](row, head));
  }

  AttendingOpInterface op;
  const Values &values;
  int64_t row, head;
  std::vector<int> keys;
  std::vector<std::vector<float>> arguments{4};
  std::vector<float> logits, kept;
  double peak, total = 0;
};

void forEachHead(AttendingOpInterface op, const Values &values, function_ref<void(Head &)> visit) {
  for (int64_t row = 0; row < values[op.getQuery()].height; row++) {
    for (int64_t index = 0; std::cmp_less(index, op.getHeads()); index++) {
      Head head(op, values, row, index);
      visit(head);
    }
  }
}

void addScaled(std::span<float> sum, double factor, std::span<const float> x) {
  for (auto [total, element] : llvm::zip(sum, x))
    total += factor * element;
}

Matrix zerosLike(const Matrix &matrix) { return {matrix.height, matrix.width}; }

} // namespace

static Matrix evaluate(AttentionOp op, const Values &values) {
  Matrix result(values[op.getQuery()].height, widthOf(op.getType()));
  forEachHead(op, values, [&](Head &h) {
    for (const auto [j, key] : llvm::enumerate(h.keys))
      addScaled(h.own(result), h.weight(j) * h.kept[j], h.shared(values[op.getValue()], key));
  });
  return result;
}

static std::vector<Matrix> evaluate(QueryGradientOp op, const Values &values) {
  Matrix result = zerosLike(values[op.getQuery()]);
  Matrix peaks(result.height, widthOf(op.getMean())), totals = peaks, means = peaks;
  forEachHead(op, values, [&](Head &h) {
    double mean = 0;
    for (size_t j = 0; j < h.keys.size(); j++)
      mean += h.weight(j) * h.byWeight(op.getGradient(), j);
    for (const auto [key, amount] : llvm::zip(h.keys, h.contributions(op, mean)))
      addScaled(h.own(result), amount, h.shared(values[op.getKey()], key));
    peaks(h.row, h.head) = h.peak;
    totals(h.row, h.head) = h.total;
    means(h.row, h.head) = mean;
  });
  return {result, peaks, totals, means};
}

static std::vector<Matrix> evaluate(KeyGradientOp op, const Values &values) {
  Matrix byKey = zerosLike(values[op.getKey()]), byValue = zerosLike(values[op.getValue()]);
  forEachHead(op, values, [&](Head &h) {
    for (const auto [j, key, amount] : llvm::enumerate(h.keys, h.contributions(op))) {
      addScaled(h.shared(byKey, key), amount, h.own(values[op.getQuery()]));
      addScaled(h.shared(byValue, key), h.weight(j) * h.kept[j], h.own(values[op.getGradient()]));
    }
  });
  return {byKey, byValue};
}

static Matrix evaluate(TableGradientOp op, const Values &values) {
  Matrix sum = values[op.getInto()];
  forEachHead(op, values, [&](Head &h) {
    for (const auto [amount, row, column] :
         llvm::zip(h.contributions(op), h.eachKey(op.getRow()), h.eachKey(op.getColumn())))
      sum(indexInto(sum.height, row), indexInto(sum.width, column)) += amount;
  });
  return sum;
}

void defineAttentionOps(Semantics &semantics) {
  semantics.define<AttentionOp>(evaluate);
  semantics.define<QueryGradientOp>(evaluate);
  semantics.define<KeyGradientOp>(evaluate);
  semantics.define<TableGradientOp>(evaluate);
}

} // namespace heddle::reference
