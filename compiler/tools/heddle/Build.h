#pragma once

#include "compiler/driver/Compiler.h"
#include "compiler/tools/heddle/Commands.h"
#include "frontend/load/LoadModel.h"

namespace heddle {

/// This executable.
std::filesystem::path ownPath();
/// The folder with the linker, the runtime and the DSL's headers.
std::filesystem::path ownResources();

/// `flags`, with a seed for a definition that has no weights.
BuildFlags withAnyWeights(BuildFlags flags);

/// A model that is loaded and ready to compile.
struct Build {
  /// `load` has what only `heddle train` knows, and the flags give the rest.
  Build(const BuildFlags &flags, Reporter &reporter, LoadOptions load = {});

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  CompileOptions options;
  LoadedModel model;
  /// Whether the weights are drawn from a seed.
  bool hasRandomWeights = false;
  /// The files that it was read from.
  std::vector<std::filesystem::path> inputs;
};

/// Throws Error if `folder` or the target plainly has no room for the job's weights, before the
/// long work begins.
void checkRoom(const Build &job, const std::filesystem::path &folder);

} // namespace heddle
