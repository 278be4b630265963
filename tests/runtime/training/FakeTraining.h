#pragma once

#include "runtime/support/Sequence.h"

/// A hand-made program that can learn a word-for-word translation:
///
///     logits = dropout(table[the source token at this position]) + bias
///
/// Its functions fail if a call breaks the contract.
namespace heddle::runtime::learnable {

constexpr Token startToken = 0, endToken = 1;
constexpr int vocabulary = 24, maxLength = 32;
/// A source with one of these makes the loss, or only the gradient, not finite.
constexpr Token spoilsLoss = 22, spoilsGradient = 23;

heddle_program program() noexcept;

} // namespace heddle::runtime::learnable
