// The layers that are written in the DSL itself.
#include "frontend/dsl/Tracer.h"

#include <heddle/layers.h>
#include <heddle/order.h>

#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <numbers>

namespace heddle {

template <int>
Tensor rowMean(Tensor x, Location location) {
  const Call call("rowMean", location);
  return rowSum(x) / x.width();
}

template <int>
Tensor groupMean(Operand::Of<Tensor> x, Operand::Of<int> group, Location location) {
  const Call call("groupMean", location);
  return groupSum(x, group) / group.value;
}

template <int>
Tensor linear(const Scope &s, Tensor x, int outputs, Bias bias, Location location) {
  const Call call("linear", location);
  const Init glorot = {.deviation = std::sqrt(2.0 / (x.width() + static_cast<double>(outputs)))};
  const Tensor y = linear(x, parameter(s / "weight", {outputs, x.width()}, glorot));
  return bias == Bias::None ? y : y + parameter(s / "bias", {outputs}, {});
}

template <int>
Tensor rmsNorm(const Scope &s, Tensor x, double epsilon, Location location) {
  const Call call("rmsNorm", location);
  const Tensor scale = 1 / sqrt(rowMean(x * x) + epsilon);
  return x * scale * parameter(s / "weight", {x.width()}, {.mean = 1});
}

template <int>
Tensor layerNorm(const Scope &s, Tensor x, double epsilon, Location location) {
  const Call call("layerNorm", location);
  const Tensor scaled = rmsNorm(s, x - rowMean(x), epsilon);
  return scaled + parameter(s / "bias", {x.width()}, {});
}

/// result[c] = x[(c + by) mod width].
static Tensor rotateColumns(Tensor x, int by) {
  return concat({slice(x, by, x.width() - by), slice(x, 0, by)});
}

template <int>
Tensor rotary(Operand::Of<Tensor> input, Operand::Of<Tensor> speeds, Location location) {
  const Tensor x = input.value, frequencies = speeds.value;
  Call call("rotary", location);
  const mlir::Type type = call.matrix(x).getType(), row = call.matrix(frequencies).getType();
  if (!isActivation(type))
    call.reject("needs a row for each token, but got {}", describe(type));
  const int half = frequencies.width(), headWidth = 2 * half;
  if (heightOf(row) != 1 || x.width() % headWidth != 0)
    call.reject(
        "the frequencies must be one constant row, half as wide as a head of {}, but are {}",
        describe(type), describe(row));

  const Indices places(wrap(call.infer<PositionsOp>(call.tracer.sequences(sideOf(type)))).opaque());
  // Sines and cosines do not vectorise, so they are looked up in tables, which all heads share.
  const auto ofAngles = [&](Tensor (*function)(Operand)) {
    const auto element = [&](Tensor position, Tensor column) {
      const Call inner("rotary", location);
      return function(position * lookup(frequencies, 0, column - half * (column >= half)));
    };
    const Tensor table = generate(static_cast<int>(call.tracer.info.maxLength), headWidth, element);
    return concat(std::vector(x.width() / headWidth, embed(table, places)));
  };
  const Tensor inFirstHalf = generate(1, x.width(), [&](Tensor, Tensor column) {
    const Call inner("rotary", location);
    // Adding 0.5 keeps the quotient away from whole numbers, so rounding cannot change its floor.
    return column - headWidth * floor((column + 0.5) / headWidth) < half;
  });
  const Tensor ahead = rotateColumns(x, half), behind = rotateColumns(x, x.width() - half);
  return x * ofAngles(cos) + where(inFirstHalf, -ahead, behind) * ofAngles(sin);
}

template <int>
Tensor rotary(Operand::Of<Tensor> x, Operand::Of<int> width, Operand::Of<double> base,
              Location location) {
  const int headWidth = width.value, half = headWidth / 2;
  const Call call("rotary", location);
  if (headWidth < 2 || headWidth % 2 != 0 || x.value.width() % headWidth != 0)
    call.reject("a head's width must be even and divide {}, but is {}",
                describe(call.matrix(x.value).getType()), headWidth);
  if (base.value <= 0)
    call.reject("the base must be positive, but is {}", base.value);
  return rotary(x, generate(1, half, [&](Tensor, Tensor pair) {
                  const Call inner("rotary", location);
                  return 1 / pow(base.value, pair / half);
                }));
}

template <int>
Tensor softmax(Operand::Of<Tensor> x, Location location) {
  const Call call("softmax", location);
  const Tensor powers = exp(x.value - rowMax(x.value));
  return powers * (1 / rowSum(powers));
}

template <int>
Tensor relu(Tensor x, Location location) {
  const Call call("relu", location);
  return max(x, 0);
}

template <int>
Tensor sigmoid(Tensor x, Location location) {
  const Call call("sigmoid", location);
  return 1 / (1 + exp(-x));
}

template <int>
Tensor silu(Tensor x, Location location) {
  const Call call("silu", location);
  return x / (1 + exp(-x));
}

template <int>
Tensor gelu(Tensor x, Location location) {
  const Call call("gelu", location);
  return 0.5 * x * (1 + erf(x * (1 / std::numbers::sqrt2)));
}

template <int>
Tensor geluTanh(Tensor x, Location location) {
  const Call call("geluTanh", location);
  return 0.5 * x * (1 + tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
}

template <int>
Tensor activation(const std::string &name, Tensor x, Location location) {
  const Call call("activation", location);
  const std::map<std::string, Tensor (*)(Tensor, Location)> known = {
      {"relu", relu}, {"gelu", gelu},  {"gelu_new", geluTanh}, {"gelu_pytorch_tanh", geluTanh},
      {"silu", silu}, {"swish", silu}, {"sigmoid", sigmoid}};
  if (!known.contains(name))
    call.reject("'{}' is not one of {}", name, llvm::join(llvm::make_first_range(known), ", "));
  return known.at(name)(x, location);
}

// Definitions link against these. See HEDDLE_OVERRIDABLE.
template Tensor rowMean(Tensor, Location);
template Tensor groupMean(Operand::Of<Tensor>, Operand::Of<int>, Location);
template Tensor linear(const Scope &, Tensor, int, Bias, Location);
template Tensor rmsNorm(const Scope &, Tensor, double, Location);
template Tensor layerNorm(const Scope &, Tensor, double, Location);
template Tensor rotary(Operand::Of<Tensor>, Operand::Of<int>, Operand::Of<double>, Location);
template Tensor rotary(Operand::Of<Tensor>, Operand::Of<Tensor>, Location);
template Tensor softmax(Operand::Of<Tensor>, Location);
template Tensor relu(Tensor, Location);
template Tensor sigmoid(Tensor, Location);
template Tensor silu(Tensor, Location);
template Tensor gelu(Tensor, Location);
template Tensor geluTanh(Tensor, Location);
template Tensor activation(const std::string &, Tensor, Location);

} // namespace heddle
