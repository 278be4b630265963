#pragma once

#include "dialect/reference/Interpreter.h"

namespace heddle {

/// Is shown each activation as soon as that is computed.
using ActivationObserver = llvm::function_ref<void(mlir::Value, const reference::Matrix &)>;

/// The logits of `@forward`, which must have no dropout. Each op means what it does on the
/// reference interpreter, but weights pass through in blocks of rows, and products sum in f32 with
/// vectors and threads. The result depends on neither the vectors' width nor the threads' number.
reference::Matrix streamForward(mlir::ModuleOp module, const Weights &weights,
                                const reference::Batch &batch, ActivationObserver observer = {});

} // namespace heddle
