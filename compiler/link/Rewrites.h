// What Halide cannot be told to generate, done to the bitcode that it has optimised.
#pragma once

#include <llvm/IR/Function.h>

namespace heddle {

/// Fuses the multiply-adds that `fixRounding` has marked, and adjusts prefetches and loads.
void finishKernelCode(llvm::Function &function);

} // namespace heddle
