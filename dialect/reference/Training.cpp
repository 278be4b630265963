// Dropout, the optimiser, and the ops that add to the gradient by a constant.
#include "dialect/ir/Noise.h"
#include "dialect/reference/Semantics.h"

#include <cmath>
#include <numeric>

namespace heddle::reference {

float keptShare(const Token &token, const Matrix &site, const llvm::APFloat &rate, int64_t column) {
  const auto bits = noiseAt<uint32_t>(token.noise, site(0, 0), column);
  const double share = rate.convertToDouble();
  return std::cmp_less(bits, noiseThreshold(share)) ? 0 : 1 / (1 - share);
}

static Matrix evaluate(DropOp op, const Values &values) {
  const Matrix &x = values[op.getInput()];
  return Matrix::of(x.height, x.width, [&](int64_t r, int64_t c) {
    return x(r, c) *
           keptShare(values.tokens(op.getSequences())[r], values[op.getSite()], op.getRate(), c);
  });
}

static std::vector<Matrix> evaluate(ClipOp op, const Values &values) {
  const std::vector<float> &squares = values[op.getSquares()].elements;
  const Matrix &settings = values[op.getSettings()];
  const double scale = settingOf(settings, Setting::GradientScale);
  const double norm = scale * std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0));
  const double factor = scale * std::min(1.0, settingOf(settings, Setting::ClipNorm) / norm);
  return {Matrix::single(norm), Matrix::single(std::isfinite(norm) ? factor : 0)};
}

static std::vector<Matrix> evaluate(AdamOp op, const Values &values) {
  Matrix x = values[op.getValues()], gradients = values[op.getGradients()];
  Matrix first = values[op.getFirst()], second = values[op.getSecond()];
  const double factor = values[op.getFactor()](0, 0);
  const auto get = [&](Setting which) { return settingOf(values[op.getSettings()], which); };
  const double beta1 = get(Setting::Beta1), beta2 = get(Setting::Beta2);
  const double decay = op.getValues().getType().getRank() == 1 ? 0 : get(Setting::WeightDecay);

  for (size_t i = 0; factor != 0 && i < x.elements.size(); i++) {
    const double g = factor * std::exchange(gradients.elements[i], 0);
    const double m = first.elements[i] = beta1 * first.elements[i] + (1 - beta1) * g;
    const double v = second.elements[i] = beta2 * second.elements[i] + (1 - beta2) * g * g;
    const double step = get(Setting::Correction1) * m /
                        (std::sqrt(get(Setting::Correction2) * v) + get(Setting::Epsilon));
    const double size = std::sqrt(values[op.getSquares()].elements[i / x.width] / x.width);
    const double scale = std::clamp<double>(size, get(Setting::LeastScale), 1);
    x.elements[i] -= get(Setting::LearningRate) * (scale * step + decay * x.elements[i]);
  }
  return {x, gradients, first, second};
}

static Matrix evaluate(ZerosOp op, const Values & /*values*/) {
  return {heightOf(op.getType()), widthOf(op.getType())};
}

static Matrix evaluate(AccumulateOp op, const Values &values) {
  const Matrix &x = values[op.getInput()], &into = values[op.getInto()];
  return Matrix::of(into.height, into.width, [&](int64_t first, int64_t c) {
    double sum = into(first, c);
    for (int64_t r = first; r < x.height; r += into.height)
      sum += x(r, c);
    return sum;
  });
}

static Matrix evaluate(OuterOp op, const Values &values) {
  const Matrix &left = values[op.getLeft()], &right = values[op.getRight()],
               &into = values[op.getInto()];
  return Matrix::of(into.height, into.width, [&](int64_t n, int64_t k) {
    double sum = into(n, k);
    for (int64_t r = 0; r < left.height; r++)
      sum += static_cast<double>(left(r, n)) * right(r, k);
    return sum;
  });
}

static Matrix evaluate(ScatterRowsOp op, const Values &values) {
  const Matrix &x = values[op.getInput()], &indices = values[op.getIndices()];
  Matrix sum = values[op.getInto()];
  for (int64_t r = 0; r < x.height; r++)
    for (int64_t c = 0; c < x.width; c++)
      sum(indexInto(sum.height, indices(r, 0)), c) += x(r, c);
  return sum;
}

static Matrix evaluate(ScatterOp op, const Values &values) {
  Matrix sum = values[op.getInto()];
  for (const auto [x, row, column] :
       llvm::zip(values[op.getInput()].elements, values[op.getRows()].elements,
                 values[op.getColumns()].elements))
    sum(indexInto(sum.height, row), indexInto(sum.width, column)) += x;
  return sum;
}

void defineTrainingOps(Semantics &semantics) {
  semantics.define<DropOp>(evaluate);
  semantics.define<ClipOp>(evaluate);
  semantics.define<AdamOp>(evaluate);
  semantics.define<ZerosOp>(evaluate);
  semantics.define<AccumulateOp>(evaluate);
  semantics.define<OuterOp>(evaluate);
  semantics.define<ScatterRowsOp>(evaluate);
  semantics.define<ScatterOp>(evaluate);
}

} // namespace heddle::reference
