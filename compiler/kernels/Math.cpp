#include "compiler/kernels/Math.h"

#include "compiler/lowering/Internals.h"
#include "compiler/lowering/Rounding.h"

#include <bit>
#include <numbers>

using Halide::Expr;

namespace heddle::elementary {

// e^x = 2^k e^r, where k = round(x / ln 2) and r = x - k ln 2.
Expr exp(const Expr &x) {
  const Expr clamped = min(max(x, -87.0F), 88.0F);

  // Adding 1.5 x 2^23 rounds to a whole number, and leaves it in the low bits. Halide's own exp
  // uses floor, which SSE2 lacks.
  constexpr float shifter = 0x1.8p23F;
  const Expr shifted = multiplyAdd(clamped, std::numbers::log2e_v<float>, shifter);
  const Expr whole =
      Halide::reinterpret<uint32_t>(shifted) - Expr(std::bit_cast<uint32_t>(shifter));
  const Expr k = Halide::cast<float>(Halide::reinterpret<int32_t>(whole));

  // ln 2 in two parts, the first so short that its product with k is exact.
  constexpr float head = 355.0F / 512, tail = static_cast<float>(std::numbers::ln2 - head);
  const Expr r = multiplyAdd(k, -tail, multiplyAdd(k, -head, clamped));

  // Taylor's series, which for |r| <= ln(2) / 2 needs seven terms.
  Expr series = 1.0F / 720;
  for (const float coefficient : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F})
    series = multiplyAdd(series, r, coefficient);
  // Adding to a float's exponent multiplies it by a power of two.
  return shareSubexpressions(Halide::reinterpret<float>(
      Halide::reinterpret<uint32_t>(series) + (Halide::reinterpret<uint32_t>(shifted) << 23)));
}

// Expanded here and not in code generation, where strict_float could no longer reach it.
Expr log(const Expr &x) { return expandedLog(x); }

Expr tanh(const Expr &x) { return 1.0F - 2.0F / (elementary::exp(2.0F * x) + 1.0F); }

Expr pow(const Expr &base, const Expr &exponent) {
  if (const std::optional<double> known = constantFloat(exponent))
    if (*known == std::trunc(*known) && std::abs(*known) <= 64)
      return Halide::pow(base, static_cast<int>(*known));
  const Expr magnitude = elementary::exp(exponent * elementary::log(max(abs(base), 1e-37F)));
  const Expr odd = floor(exponent * 0.5F) * 2.0F != exponent;
  return select(base == 0.0F && exponent > 0.0F, 0.0F, base < 0.0F && odd, -magnitude, magnitude);
}

Expr toBf16(const Expr &x) {
  const Expr bits = Halide::reinterpret<uint32_t>(x);
  // Rounding would carry CUDA's NaN, which has all bits set, over into a zero.
  const Expr isNan = Halide::reinterpret<int32_t>(bits & 0x7fffffff) > 0x7f800000;
  return Halide::cast<uint16_t>(select(isNan, 0x7fc0, (bits + 0x7fff + (bits >> 16 & 1)) >> 16));
}

Expr toFloat(const Expr &x) {
  return x.type().is_float() ? x : Halide::reinterpret<float>(Halide::cast<uint32_t>(x) << 16);
}

} // namespace heddle::elementary
