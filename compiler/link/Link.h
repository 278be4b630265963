#pragma once

#include "compiler/target/CompileOptions.h"
#include "runtime/support/Scratch.h"

#include <filesystem>
#include <vector>

namespace heddle {

/// The folder in `options.resources` with the libraries for the architecture of `options.isas`.
/// Throws Error, which says how to get them, if they were not built.
std::filesystem::path librariesFor(const CompileOptions &options);

/// Links `objects` into `output` with the linker and the libraries in `options.resources`, so that
/// no C++ compiler is needed. The result still lacks its weights: see Payload.h. Throws Error.
void link(const std::vector<std::filesystem::path> &objects, const CompileOptions &options,
          const Scratch &scratch, const std::filesystem::path &output,
          const std::vector<std::string> &extraFlags = {});

} // namespace heddle
