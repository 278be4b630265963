// What plan-memory leaves in the IR.
#pragma once

#include "dialect/Types.h"

#include <mlir/IR/BuiltinOps.h>

namespace heddle {

/// Where a value lies: in the weights if it is a constant, and else in its domain's pool, where the
/// offset is in bytes per row. A function's own results lie in the caller's buffers instead.
int64_t offsetOf(mlir::Value value);

/// The size of a domain's pool, in bytes per row.
int64_t rowBytesOf(mlir::ModuleOp module, Domain domain);

/// The offset of each result of `@prepare` in the weights, and then their total size.
llvm::SmallVector<int64_t> weightOffsets(mlir::ModuleOp module);

} // namespace heddle
