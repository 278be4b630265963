// The ops that rotate and round weights. Every weight of a model goes through them several times in
// a build, so their loops are written to vectorise. They work in floats and in the kernels' order,
// so that a trainer prepares the same bytes as the compiler.
#include "dialect/reference/Semantics.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace heddle::reference {

/// Keeps the scale of a row of zeros above zero.
constexpr float leastMagnitude = 1e-30F;

/// As `rint`, for a small `x`. Adding 1.5 * 2^23 rounds away a float's fraction.
static float nearestInteger(float x) {
  constexpr float rounder = 0x1.8p23F;
  return x + rounder - rounder;
}

static float nearestNibble(float x) {
  constexpr float lowest = QuantizeI4Op::lowest, highest = QuantizeI4Op::highest;
  const float above = x > lowest ? x : lowest;
  return nearestInteger(above < highest ? above : highest);
}

static float sumOfIntegers(std::span<const float> row) {
  int32_t sum = 0;
  for (const float element : row)
    sum += static_cast<int32_t>(element);
  return static_cast<float>(sum);
}

/// Replaces each two elements of a block that are `stride` apart with their sum and difference, and
/// goes on with twice the stride.
template <int stride>
static void butterflies(float *block) {
  for (int first = 0; first < RotateOp::block; first += 2 * stride) {
    for (int i = first; i < first + stride; i++) {
      const float low = block[i], high = block[i + stride];
      block[i] = low + high;
      block[i + stride] = low - high;
    }
  }
  if constexpr (2 * stride < RotateOp::block)
    butterflies<2 * stride>(block);
}

static Matrix evaluate(RotateOp op, const Values &values) {
  const Matrix &x = values[op.getInput()];
  Matrix y(x.height, widthOf(op.getType()));
  for (int64_t r = 0; r < x.height; r++)
    llvm::copy(x.row(r), &y(r, 0));
  std::array<float, RotateOp::block> signs{};
  for (int i = 0; i < RotateOp::block; i++)
    signs[i] = RotateOp::isNegated(i) != 0 ? -1 : 1;
  for (size_t first = 0; first < y.elements.size(); first += RotateOp::block) {
    float *block = &y.elements[first];
    for (int i = 0; i < RotateOp::block; i++)
      block[i] *= signs[i] * RotateOp::scale;
    butterflies<1>(block);
    for (int i = 0; i < RotateOp::block; i++)
      block[i] *= signs[i];
  }
  return y;
}

/// The most that the positive or the negative terms of one 16-bit sum in `row` add up to.
static float largestSum(QuantizeOp op, std::span<const float> row) {
  // Sums are made from every column, though only some columns begin one.
  const size_t width = llvm::alignTo(row.size(), QuantizeOp::run);
  std::vector<float> above(width), below(width);
  for (const size_t offset : op.terms()) {
    for (size_t k = 0; k + offset < row.size(); k++) {
      above[k] += std::max(row[k + offset], 0.0F);
      below[k] -= std::min(row[k + offset], 0.0F);
    }
  }
  std::array<float, QuantizeOp::run> byColumn{};
  for (size_t first = 0; first < width; first += QuantizeOp::run)
    for (int i = 0; i < QuantizeOp::run; i++)
      byColumn[i] = std::max({byColumn[i], above[first + i], below[first + i]});
  float largest = leastMagnitude;
  for (int i = 0; i < QuantizeOp::run; i++)
    largest = std::max(largest, byColumn[op.firstTerm(i)]);
  return largest;
}

/// A list in braces would copy them.
static std::vector<Matrix> threeOf(Matrix values, Matrix scales, Matrix sums) {
  std::vector<Matrix> results;
  for (Matrix *matrix : {&values, &scales, &sums})
    results.push_back(std::move(*matrix));
  return results;
}

static std::vector<Matrix> evaluate(QuantizeOp op, const Values &values) {
  Matrix x = values[op.getInput()], scales(x.height, 1), sums(x.height, 1);
  for (int64_t n = 0; n < x.height; n++) {
    const float scale = scales(n, 0) = largestSum(op, x.row(n)) / op.limit();
    for (float &element : std::span(&x(n, 0), x.width))
      element = nearestInteger(element / scale);
    sums(n, 0) = sumOfIntegers(x.row(n));
  }
  return threeOf(std::move(x), std::move(scales), std::move(sums));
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
    float largest = leastMagnitude;
    for (const float element : x.row(n))
      largest = std::max(largest, std::abs(element));
    const float scale = scales(n, 0) =
        largest / (-QuantizeI4Op::lowest * QuantizeI4Op::largestMultiplier);
    for (int64_t first = 0; first < x.width; first += QuantizeI4Op::block) {
      const std::span block(&x(n, first), QuantizeI4Op::block);
      for (float &element : block)
        element /= scale;
      const float multiplier = bestMultiplier(block);
      for (float &element : block)
        element = nearestNibble(element / multiplier) * multiplier;
    }
    sums(n, 0) = sumOfIntegers(x.row(n));
  }
  return threeOf(std::move(x), std::move(scales), std::move(sums));
}

void defineRoundingOps(Semantics &semantics) {
  semantics.define<RotateOp>(evaluate);
  semantics.define<QuantizeOp>(evaluate);
  semantics.define<QuantizeI4Op>(evaluate);
}

} // namespace heddle::reference
