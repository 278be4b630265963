// An encoder and a decoder have most of their kernels in common, but for the side in their types.
// One function serves both, given the other side's row counts.
#pragma once

#include "compiler/target/Signature.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace heddle {

/// The kernel on the target side that does just what `kernel` does on the source side, or null.
mlir::func::FuncOp findMirror(mlir::func::FuncOp kernel);

/// How to call the same function for the other side.
Signature mirrored(Signature signature);

} // namespace heddle
