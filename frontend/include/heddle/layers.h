// The layers that Transformers are made of.
#pragma once

#include <heddle/model.h>
#include <heddle/tensor.h>

#include <cstdint>
#include <functional>

namespace heddle {

/// Row `index` of `table`, for each index.
HEDDLE_OVERRIDABLE Tensor embed(Tensor table, Indices indices, Location = Location::current());

/// x W^T, for a constant `weight` of [outputs, x.width()].
HEDDLE_OVERRIDABLE Tensor linear(Tensor x, Tensor weight, Location = Location::current());

enum class Bias : std::uint8_t { None, Learned };

/// x W^T + b, with the parameters `s / "weight"` and `s / "bias"`.
HEDDLE_OVERRIDABLE Tensor linear(const Scope &s, Tensor x, int outputs, Bias = Bias::Learned,
                                 Location = Location::current());

/// (x - mean) / sqrt(variance + epsilon) * weight + bias, for each token.
HEDDLE_OVERRIDABLE Tensor layerNorm(const Scope &s, Tensor x, double epsilon = 1e-5,
                                    Location = Location::current());
/// x / sqrt(mean(x^2) + epsilon) * weight, for each token.
HEDDLE_OVERRIDABLE Tensor rmsNorm(const Scope &s, Tensor x, double epsilon = 1e-6,
                                  Location = Location::current());

/// exp(x) / sum(exp(x)), for each token.
HEDDLE_OVERRIDABLE Tensor softmax(Operand::Of<Tensor> x, Location = Location::current());

/// Marks where training drops a share `rate` of the elements. Decoding leaves `x` as it is.
HEDDLE_OVERRIDABLE Tensor dropout(Tensor x, double rate, Location = Location::current());

enum class Mask : std::uint8_t {
  None,   ///< A query sees its whole sequence.
  Causal, ///< A query sees the keys up to its own position.
};

/// What a score function is given: single numbers.
struct Score {
  Tensor value; ///< query . key
  Tensor head, queryPosition, keyPosition;
};

struct AttentionOptions {
  int heads = 1;
  /// Fewer than `heads` makes groups of query heads share keys and values. 0 means `heads`.
  int keyValueHeads = 0;
  Mask mask = Mask::None;
  /// Turns a dot product into a logit. The default divides it by the root of the head's width.
  std::function<Tensor(Score)> score = nullptr;
  /// The share of the softmax's weights that training drops.
  double dropout = 0;
  /// With `Mask::Causal`, a query sees only this many keys, its own among them, and the others cost
  /// nothing. 0 means all.
  int window = 0;
};

/// softmax(score(Q K^T)) V for each head, with the heads side by side in the columns.
HEDDLE_OVERRIDABLE Tensor attention(Tensor query, Tensor key, Tensor value,
                                    const AttentionOptions &options,
                                    Location = Location::current());

HEDDLE_OVERRIDABLE Tensor relu(Tensor x, Location = Location::current());
HEDDLE_OVERRIDABLE Tensor sigmoid(Tensor x, Location = Location::current());
/// x sigmoid(x), also known as swish.
HEDDLE_OVERRIDABLE Tensor silu(Tensor x, Location = Location::current());
/// x (1 + erf(x / sqrt 2)) / 2.
HEDDLE_OVERRIDABLE Tensor gelu(Tensor x, Location = Location::current());
/// GELU's approximation by tanh.
HEDDLE_OVERRIDABLE Tensor geluTanh(Tensor x, Location = Location::current());
/// An activation by the name that a config.json gives it: relu, gelu, gelu_new, silu and so on.
HEDDLE_OVERRIDABLE Tensor activation(const std::string &name, Tensor x,
                                     Location = Location::current());

} // namespace heddle
