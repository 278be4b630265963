// The layers that are written in the DSL itself.
#include "frontend/dsl/Tracer.h"

#include <heddle/layers.h>

#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <numbers>

namespace heddle {

Tensor rowMean(Tensor x, Location location) {
  const Call call("rowMean", location);
  return rowSum(x) / x.width();
}

Tensor linear(const Scope &s, Tensor x, int outputs, Bias bias, Location location) {
  const Call call("linear", location);
  const Init glorot = {.deviation = std::sqrt(2.0 / (x.width() + static_cast<double>(outputs)))};
  const Tensor y = linear(x, parameter(s / "weight", {outputs, x.width()}, glorot));
  return bias == Bias::None ? y : y + parameter(s / "bias", {outputs}, {});
}

Tensor rmsNorm(const Scope &s, Tensor x, double epsilon, Location location) {
  const Call call("rmsNorm", location);
  const Tensor scale = 1 / sqrt(rowMean(x * x) + epsilon);
  return x * scale * parameter(s / "weight", {x.width()}, {.mean = 1});
}

Tensor layerNorm(const Scope &s, Tensor x, double epsilon, Location location) {
  const Call call("layerNorm", location);
  const Tensor scaled = rmsNorm(s, x - rowMean(x), epsilon);
  return scaled + parameter(s / "bias", {x.width()}, {});
}

Tensor relu(Tensor x, Location location) {
  const Call call("relu", location);
  return max(x, 0);
}

Tensor sigmoid(Tensor x, Location location) {
  const Call call("sigmoid", location);
  return 1 / (1 + exp(-x));
}

Tensor silu(Tensor x, Location location) {
  const Call call("silu", location);
  return x / (1 + exp(-x));
}

Tensor gelu(Tensor x, Location location) {
  const Call call("gelu", location);
  return 0.5 * x * (1 + erf(x * (1 / std::numbers::sqrt2)));
}

Tensor geluTanh(Tensor x, Location location) {
  const Call call("geluTanh", location);
  return 0.5 * x * (1 + tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
}

Tensor activation(const std::string &name, Tensor x, Location location) {
  const Call call("activation", location);
  const std::map<std::string, Tensor (*)(Tensor, Location)> known = {
      {"relu", relu}, {"gelu", gelu},  {"gelu_new", geluTanh}, {"gelu_pytorch_tanh", geluTanh},
      {"silu", silu}, {"swish", silu}, {"sigmoid", sigmoid}};
  if (!known.contains(name))
    call.reject("'{}' is not one of {}", name, llvm::join(llvm::make_first_range(known), ", "));
  return known.at(name)(x, location);
}

} // namespace heddle
