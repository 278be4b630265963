#pragma once

#include "compiler/target/Platform.h"

#include <filesystem>

namespace llvm {
class Module;
} // namespace llvm

namespace heddle {

/// Writes `module` as an object file that needs no more than `isa`, whatever processor its
/// functions named before; and as assembly too, unless that path is empty. Throws Error.
void emitMachineCode(llvm::Module &module, const Platform &platform, const Isa &isa,
                     const std::filesystem::path &object, const std::filesystem::path &assembly);

/// The same for a file of bitcode.
void emitMachineCode(const std::filesystem::path &bitcode, const Platform &platform, const Isa &isa,
                     const std::filesystem::path &object, const std::filesystem::path &assembly);

} // namespace heddle
