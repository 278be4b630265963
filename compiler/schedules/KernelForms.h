// Takes a kernel function through its Halide algorithm and schedule to LLVM bitcode.
#pragma once

#include "compiler/target/Isa.h"
#include "compiler/target/Signature.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <filesystem>

namespace heddle {

/// One function to generate: a kernel for one instruction set and for calls of up to so many rows.
struct KernelForm {
  mlir::func::FuncOp kernel;
  const Isa *isa;
  int64_t rowLimit;
  std::string symbol;
};

/// The forms that `kernel` has on `isa`, by rising row limit.
std::vector<KernelForm> formsOf(mlir::func::FuncOp kernel, const Isa &isa);

/// What `lowerKernel` returns, in a small part of its time.
Signature signatureOf(const KernelForm &form);

/// Writes `form` to `bitcode`, and its loop nest and GPU code to the folder `listings`, if any.
/// With `checked` it keeps Halide's assertions. Several may run at once. Throws Error.
Signature lowerKernel(const KernelForm &form, bool checked, const std::filesystem::path &bitcode,
                      const std::filesystem::path &listings);

} // namespace heddle
