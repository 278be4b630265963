#include "dialect/reference/Semantics.h"

#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace heddle::reference {

static Matrix evaluate(LinearOp op, const Values &values) {
  const Matrix &x = values[op.getInput()], &weight = values[op.getWeight()];
  return Matrix::of(x.height, weight.height, [&](int64_t r, int64_t n) {
    return std::transform_reduce(x.row(r).begin(), x.row(r).end(), weight.row(n).begin(), 0.0,
                                 std::plus(), [](double a, double b) { return a * b; });
  });
}

// In floats and in the kernels' order, so that a trainer prepares the same bytes as the compiler.
static Matrix evaluate(RotateOp op, const Values &values) {
  const Matrix &x = values[op.getInput()];
  Matrix y(x.height, widthOf(op.getType()));
  const auto multiplyBySigns = [&](float magnitude) {
    for (size_t i = 0; i < y.elements.size(); i++)
      y.elements[i] *= RotateOp::isNegated(i) != 0 ? -magnitude : magnitude;
  };
  for (int64_t r = 0; r < x.height; r++)
    llvm::copy(x.row(r), &y(r, 0));
  multiplyBySigns(RotateOp::scale);
  for (size_t stride = 1; stride < RotateOp::block; stride *= 2)
    for (size_t first = 0; first < y.elements.size(); first += 2 * stride)
      for (size_t i = first; i < first + stride; i++) {
        float &low = y.elements[i], &high = y.elements[i + stride];
        high = std::exchange(low, low + high) - high;
      }
  multiplyBySigns(1);
  return y;
}

static std::vector<Matrix> evaluate(QuantizeOp op, const Values &values) {
  const Matrix &x = values[op.getInput()];
  Matrix bytes(x.height, x.width), scales(x.height, 1), sums(x.height, 1);
  const llvm::ArrayRef<int> terms = op.terms();
  for (int64_t n = 0; n < x.height; n++) {
    float largest = 1e-30F; // Keeps the scale of a row of zeros above zero.
    for (int64_t first = 0; first < x.width; first += 2) {
      if (op.firstTerm(first) != first)
        continue;
      float above = 0, below = 0;
      for (const int offset : terms) {
        const float element = first + offset < x.width ? x(n, first + offset) : 0;
        above += std::max(element, 0.0F);
        below -= std::min(element, 0.0F);
      }
      largest = std::max({largest, above, below});
    }
    scales(n, 0) = largest / op.limit();
    for (int64_t k = 0; k < x.width; k++) {
      bytes(n, k) = std::rint(x(n, k) / scales(n, 0));
      sums(n, 0) += bytes(n, k);
    }
  }
  return {std::move(bytes), std::move(scales), std::move(sums)};
}

/// `x` to the nearest integer of four bits. Adding 1.5 * 2^23 rounds away a float's fraction, and
/// unlike a call of `rint` it vectorises.
static float nearestNibble(float x) {
  constexpr float rounder = 0x1.8p23F, lowest = QuantizeI4Op::lowest,
                  highest = QuantizeI4Op::highest;
  const float above = x > lowest ? x : lowest;
  return (above < highest ? above : highest) + rounder - rounder;
}

/// The multiplier whose multiples are closest to `block`. All are tried side by side.
__attribute__((target_clones("avx2", "default"))) static float
bestMultiplier(std::span<const float> block) {
  constexpr int largest = QuantizeI4Op::largestMultiplier, tried = 32;
  std::array<float, tried> multipliers{}, inverses{}, errors{};
  for (int i = 0; i < tried; i++) {
    multipliers[i] = static_cast<float>(std::min(i / 2 + 1, largest) * (i % 2 == 0 ? 1 : -1));
    inverses[i] = 1 / multipliers[i];
  }
  for (const float x : block) {
    for (int i = 0; i < tried; i++) {
      const float error = x - nearestNibble(x * inverses[i]) * multipliers[i];
      errors[i] += error * error;
    }
  }
  return multipliers[std::ranges::min_element(errors) - errors.begin()];
}

static std::vector<Matrix> evaluate(QuantizeI4Op op, const Values &values) {
  Matrix x = values[op.getInput()], scales(x.height, 1), sums(x.height, 1);
  for (int64_t n = 0; n < x.height; n++) {
    float largest = 1e-30F;
    for (const float element : x.row(n))
      largest = std::max(largest, std::abs(element));
    const float scale = scales(n, 0) =
        largest / (-QuantizeI4Op::lowest * QuantizeI4Op::largestMultiplier);
    for (int64_t first = 0; first < x.width; first += QuantizeI4Op::block) {
      const std::span block(&x(n, first), QuantizeI4Op::block);
      for (float &element : block)
        element /= scale;
      const float multiplier = bestMultiplier(block);
      for (float &element : block) {
        element = nearestNibble(element / multiplier) * multiplier;
        sums(n, 0) += element;
      }
    }
  }
  return {std::move(x), std::move(scales), std::move(sums)};
}

static std::vector<Matrix> evaluate(QuantizeI16Op op, const Values &values) {
  const Matrix &x = values[op.getInput()];
  Matrix scales = Matrix::of(x.height, 1, [&](int64_t r, int64_t) {
    double squares = QuantizeI16Op::leastSquares;
    for (const float element : x.row(r))
      squares += element * element;
    return std::sqrt(squares) / QuantizeI16Op::norm;
  });
  Matrix steps = Matrix::of(x.height, x.width, [&](int64_t r, int64_t k) {
    const auto fraction =
        static_cast<int32_t>(static_cast<uint32_t>(k) * QuantizeI16Op::ditherStep);
    return std::rint(x(r, k) / scales(r, 0) + (op.dithers() ? std::ldexp(fraction, -32) : 0));
  });
  if (isConstant(op.getInput().getType()))
    std::swap(scales.height, scales.width);
  return {std::move(steps), std::move(scales)};
}

void defineLinearOps(Semantics &semantics) {
  semantics.define<LinearOp>(evaluate);
  semantics.define<RotateOp>(evaluate);
  semantics.define<QuantizeOp>(evaluate);
  semantics.define<QuantizeI4Op>(evaluate);
  semantics.define<QuantizeI16Op>(evaluate);
}

} // namespace heddle::reference
