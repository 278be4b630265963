#pragma once

#include "compiler/check/harness/LoadedProgram.h"
#include "compiler/driver/Compiler.h"
#include "dialect/reference/Matrix.h"

#include <mlir/IR/Value.h>

namespace heddle {

/// A model that is compiled and loaded into this process, and whose calls leave every value to be
/// read.
class Specimen {
public:
  /// Compiles a copy of the model's module, and leaves `original` as it was. Unless a trainer is
  /// asked for, the artifact is a Program.
  Specimen(LoadedModel &original, const CompileOptions &options);

  /// What `runner`'s last call made of `value`, an activation or a cache of so many rows.
  [[nodiscard]] reference::Matrix read(const runtime::Runner &runner, mlir::Value value,
                                       int rows) const;

  const CompileOptions options;
  /// The module after all passes, and its weights.
  LoadedModel lowered;
  LoadedProgram program;
  runtime::Model model;
};

/// Whether `value` is a kernel's result that `Specimen::read` can read.
bool isReadable(mlir::Value value);

} // namespace heddle
