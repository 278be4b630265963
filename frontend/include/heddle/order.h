// The layers that use the order of tokens.
#pragma once

#include <heddle/tensor.h>

#include <cstdint>

namespace heddle {

/// Rotary positions, for queries and keys. In each head of `headWidth` columns, column i of the
/// first half and column i of the second turn by the angle position / base^(2i / headWidth).
HEDDLE_OVERRIDABLE Tensor rotary(Operand::Of<Tensor> x, Operand::Of<int> headWidth,
                                 Operand::Of<double> base = 10000, Location = Location::current());
/// The same with the angles position * frequencies[i], for a constant row of `frequencies`. A head
/// is twice as wide as that row.
HEDDLE_OVERRIDABLE Tensor rotary(Operand::Of<Tensor> x, Operand::Of<Tensor> frequencies,
                                 Location = Location::current());

enum class Direction : std::uint8_t {
  Forward,  ///< A token follows from the one before it.
  Backward, ///< A token follows from the one after it. Only the source can be read so.
};

/// c[t] = decay[t] c[t - 1] + input[t] along each sequence, from zeros. Both are broadcast.
HEDDLE_OVERRIDABLE Tensor linearScan(Operand decay, Operand input, Direction = Direction::Forward);
/// x[t - 1] along each sequence, and zeros for its first token.
HEDDLE_OVERRIDABLE Tensor tokenShift(Operand::Of<Tensor> x, Direction = Direction::Forward,
                                     Location = Location::current());

} // namespace heddle
