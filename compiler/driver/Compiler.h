#pragma once

#include "compiler/target/CompileOptions.h"
#include "frontend/load/LoadedModel.h"

namespace heddle {

/// Only rewrites the module of `model`, into calls of kernels. Throws Error.
void lower(LoadedModel &model, const CompileOptions &options);

/// Compiles `model`, whose module it rewrites, into the file `output`. Throws Error, and then
/// leaves `output` as it was.
void compile(LoadedModel &model, const CompileOptions &options,
             const std::filesystem::path &output);

} // namespace heddle
