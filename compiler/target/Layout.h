// How values lie in memory. The memory plan, the weight image and the kernels all follow it.
#pragma once

#include <mlir/IR/Types.h>

#include <cstdint>

namespace heddle {

/// Rows are padded to a multiple of this many columns, and packed matrices are cut into panels as
/// wide. Every target's vectors and tiles divide it, so no kernel has a tail along a row. Padding
/// is zero in a constant. It is arbitrary in an activation, and in the rows that fill the last
/// panel of an int16 weight.
constexpr int64_t blockWidth = 64;

/// One block of a panel whose blocks have multipliers, as `#heddle.packed` describes it.
namespace int4_layout {
constexpr int group = 4, groupsPerBlock = 8;
/// What is added to an integer to store it.
constexpr int bias = 8;
constexpr int firstMultiplier = blockWidth * group * groupsPerBlock / 2;
constexpr int blockBytes = firstMultiplier + blockWidth;

/// The byte that holds an element of the group `index` of a block. `lane` counts the panel's
/// outputs, with the elements of a group side by side.
template <class Integer>
Integer byteOf(const Integer &lane, const Integer &index) {
  return index / 2 * (int{blockWidth} * group) + lane;
}
} // namespace int4_layout

/// Whether a constant is packed in that layout.
bool hasMultipliers(mlir::Type type);

/// The distance between rows, in elements.
int64_t pitchOf(mlir::Type type);
/// The columns that a kernel computes: all up to the pitch, unless there is only one.
int extentOf(mlir::Type type);
int64_t rowBytesOf(mlir::Type type);
/// The size of a constant, packed or not.
int64_t bytesOf(mlir::Type type);

} // namespace heddle
