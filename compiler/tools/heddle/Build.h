#pragma once

#include "compiler/Compiler.h"
#include "compiler/tools/heddle/Commands.h"

namespace heddle {

/// This executable.
std::filesystem::path ownPath();

/// A model that is loaded and ready to compile.
struct Build {
  Build(const BuildFlags &flags, Reporter &reporter);

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  CompileOptions options;
  LoadedModel model;
};

} // namespace heddle
