#pragma once

#include "compiler/Compiler.h"
#include "compiler/tools/heddle/Commands.h"
#include "frontend/LoadModel.h"

namespace heddle {

/// This executable.
std::filesystem::path ownPath();

/// A model that is loaded and ready to compile.
struct Build {
  /// `vocabulary` is asked for one if the model has none.
  Build(const BuildFlags &flags, Reporter &reporter, VocabularySource vocabulary = {});

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  CompileOptions options;
  LoadedModel model;
};

} // namespace heddle
