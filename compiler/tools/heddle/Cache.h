// For the commands that compile a program only in order to run it.
#pragma once

#include "compiler/tools/heddle/Build.h"

namespace heddle {

/// The program of `job` in the user's cache, compiled now unless it is there. If the cache
/// is then over its size, the programs that were used longest ago go, but for those `inUse`.
/// Throws Error.
std::filesystem::path compileIntoCache(Build &job, Reporter &reporter,
                                       llvm::ArrayRef<std::filesystem::path> inUse = {});

/// Replaces this process with `program`. Throws Error.
[[noreturn]] void become(const std::filesystem::path &program, std::vector<std::string> arguments,
                         Reporter &reporter);

} // namespace heddle
