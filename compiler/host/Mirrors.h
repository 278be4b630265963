// Most kernels of an encoder differ from those of the decoder only in the side that their types
// name. Such a pair are mirrors: only one is compiled, and the other calls it with its own row
// counts.
#pragma once

#include "compiler/target/Signature.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace heddle {

/// The kernel on the target side that does just what `kernel` does on the source side, or null.
mlir::func::FuncOp findMirror(mlir::func::FuncOp kernel);

/// How to call the same function for the other side.
Signature mirrored(Signature signature);

} // namespace heddle
