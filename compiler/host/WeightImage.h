// The bytes of a program's weights. They are computed a tensor at a time and handed on in blocks,
// so that the memory in use depends on neither the size of the model nor the number of cores.
#pragma once

#include "dialect/ir/Weights.h"
#include "dialect/reference/Matrix.h"

#include <mlir/IR/BuiltinOps.h>

#include <string>
#include <string_view>

namespace heddle {

/// Where an image goes. It starts as zeros, and the gaps between its tensors are never written.
struct ImageSink {
  /// Takes the bytes at an offset. Several threads call it at once, each for bytes of its own.
  std::function<void(int64_t offset, std::string_view bytes)> write;
  /// Told how many of the tensors are done. Calls never overlap.
  std::function<void(int done, int total)> progress = [](int, int) {};
};

/// Runs `@prepare`, and writes its results where the memory plan expects them. Throws Error if one
/// is not finite.
void writeWeightImage(mlir::ModuleOp module, const Weights &weights, const ImageSink &sink);

/// Writes a trainer's parameters as they lie in its image of their values.
void writeValueImage(mlir::ModuleOp module, const Weights &weights, const ImageSink &sink);

/// The bytes of some rows of a constant of `type`. The first of them must begin a panel.
std::string layOut(const reference::Matrix &rows, mlir::Type type);

} // namespace heddle
