// Dropout and the optimiser.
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

Matrix evaluate(DropOp op, const Values &values) {
  const Matrix &x = values[op.getInput()];
  return Matrix::of(x.height, x.width, [&](int64_t r, int64_t c) {
    return x(r, c) *
           keptShare(values.tokens(op.getSequences())[r], values[op.getSite()], op.getRate(), c);
  });
}

std::vector<Matrix> evaluate(ClipOp op, const Values &values) {
  const std::vector<float> &squares = values[op.getSquares()].elements;
  const Matrix &settings = values[op.getSettings()];
  const double scale = settingOf(settings, Setting::GradientScale);
  const double norm = scale * std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0));
  const double factor = scale * std::min(1.0, settingOf(settings, Setting::ClipNorm) / norm);
  return {Matrix::single(norm), Matrix::single(std::isfinite(norm) ? factor : 0)};
}

std::vector<Matrix> evaluate(AdamOp op, const Values &values) {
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

} // namespace heddle::reference
