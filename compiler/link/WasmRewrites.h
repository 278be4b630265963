#pragma once

#include "compiler/target/Isa.h"

namespace llvm {
class Function;
} // namespace llvm

namespace heddle {

/// Selects the instructions of WebAssembly that neither Halide nor LLVM would. It comes after
/// `finishKernelCode`.
void finishWasmCode(llvm::Function &function, const Isa &isa);

} // namespace heddle
