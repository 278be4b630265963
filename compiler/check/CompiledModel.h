// What the checks share: a model whose intermediate values can be read, and names for its ops.
#pragma once

#include "compiler/check/harness/LoadedProgram.h"
#include "compiler/driver/Compiler.h"
#include "dialect/reference/Matrix.h"

#include <mlir/IR/Operation.h>

namespace heddle {

/// A model that is compiled and loaded into this process. No value overwrites another, so all can
/// be read after a call.
class CompiledModel {
public:
  /// Compiles a copy of the model's module, and leaves `original` as it was. Unless a trainer is
  /// asked for, the artifact is a Program.
  CompiledModel(LoadedModel &original, const CompileOptions &options);

  /// The contents of `value`, an activation or a cache of `rows` rows, after `runner`'s last call.
  [[nodiscard]] reference::Matrix read(const runtime::Runner &runner, mlir::Value value,
                                       int rows) const;

  const CompileOptions options;
  /// The module after all passes, and its weights.
  LoadedModel lowered;
  LoadedProgram program;
  runtime::Model model;
};

/// Whether `value` is a kernel's result that `CompiledModel::read` can read.
bool isReadable(mlir::Value value);

/// The start of a message about `op`: "file:line: " and the name that the definition uses for it.
/// A call stands for its kernel, and also lists the other lines that are fused into that kernel.
std::string citeOp(mlir::Operation *op);

} // namespace heddle
