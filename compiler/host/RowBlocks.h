// Work on constants a block of rows at a time, so that no weight need be whole in memory.
#pragma once

#include "dialect/ir/Weights.h"
#include "dialect/reference/Matrix.h"

#include <mlir/IR/Operation.h>

namespace heddle {

/// Consecutive rows of a matrix.
struct RowRange {
  int64_t first, count;
};

/// Cuts `height` rows into blocks of whole panels, and calls `work` for them in parallel. It may
/// keep `rowFloats` floats for each row. If calls throw, so does this, with the error of the first.
void forEachRowBlock(int64_t height, int64_t rowFloats, llvm::function_ref<void(RowRange)> work);

/// Some rows of the parameter `name`, which has the type `type`.
reference::Matrix readRows(const Weights &weights, const std::string &name, mlir::Type type,
                           RowRange rows);

/// Whether each row of the results of `op` needs only the same row of its inputs, or their only
/// row. Any other op is given whole matrices.
bool worksByRow(mlir::Operation *op);

/// Whether `op` can go through `input` a block of rows at a time.
bool readsByRow(mlir::Operation *op, mlir::Value input);

} // namespace heddle
