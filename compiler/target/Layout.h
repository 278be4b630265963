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

/// The distance between rows, in elements.
int64_t pitchOf(mlir::Type type);
/// The columns that a kernel computes: all up to the pitch, unless there is only one.
int extentOf(mlir::Type type);
int64_t rowBytesOf(mlir::Type type);
/// The size of a constant, packed or not.
int64_t bytesOf(mlir::Type type);

} // namespace heddle
