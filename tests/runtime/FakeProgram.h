#pragma once

#include "runtime/support/Sequence.h"

#include <array>
#include <span>
#include <vector>

/// A hand-made program whose logits are a hash of the source and the history. Its functions see
/// both only through the tables and caches, and fail if a call breaks the contract.
namespace heddle::runtime::fake {

constexpr Token startToken = 0;
constexpr Token endToken = 1;
/// A source with this token gets NaN scores at the third step.
constexpr Token poison = 98;
/// A source with this token makes `encode` fail.
constexpr Token fatal = 99;
constexpr int maxLength = 48;

/// The weights.
struct alignas(HEDDLE_BUFFER_ALIGNMENT) Weights {
  int vocabulary;
  bool hasSource = true;
  /// Unless it is empty, the only tokens that have logits.
  std::span<const Token> outputs = {};
};

/// The model itself. `history` begins with the start token.
std::vector<float> logits(int vocabulary, std::span<const Token> source,
                          std::span<const Token> history);
/// Normalised without `banned`, whose own entry is the lowest float.
std::vector<float> logSoftmax(std::vector<float> logits, Token banned);

/// The same code for each family of CPUs.
extern const std::array<heddle_variant, 2> variants;

heddle_program program(const Weights &weights) noexcept;

/// How many of `count` cases a long test takes. Under a sanitizer, each is some forty times slower.
constexpr int affordable(int count) {
#ifdef HEDDLE_SANITIZED
  return count / 8;
#else
  return count;
#endif
}

/// Sources of many lengths, without `poison` or `fatal`.
std::vector<Sequence> randomSources(int count);

} // namespace heddle::runtime::fake
