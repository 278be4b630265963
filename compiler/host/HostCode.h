// The code between the runtime and the kernels, in the LLVM dialect.
#pragma once

#include "compiler/host/HostBuilder.h"
#include "compiler/host/Record.h"
#include "compiler/target/Signature.h"
#include "runtime/support/Task.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <map>

namespace heddle {

/// The kernels of one instruction set: each one's forms, by its name in the module.
struct Variant {
  std::string isa;
  std::map<std::string, std::vector<Signature>> kernels;
};

/// Adds a `heddle_function` that does what `function` does by calling the kernels of `variant`,
/// and returns its symbol.
std::string emitFunction(HostBuilder &builder, mlir::func::FuncOp function, const Variant &variant);

/// A list of `tokens`, which it defines as the constant `name` unless that exists.
Record<heddle_token_list> tokenList(HostBuilder &b, const std::string &name,
                                    const runtime::Sequence &tokens);

/// Defines the `heddle_task` for `task`, and returns its address.
mlir::Value emitTask(HostBuilder &builder, const runtime::Task &task);
/// The text of that definition, which so differs for any two tasks that make different programs.
std::string printTask(mlir::MLIRContext &context, const runtime::Task &task);

/// Bytes that the program holds, at a symbol that another object file defines.
struct Embedded {
  std::string symbol;
  int64_t size = 0;
};

/// The bytes of a `heddle_program`, and of a trainer's `heddle_training`.
struct Payload {
  Embedded weights, tokenizer, about, initialValues, folder, origin;
};

/// The module that defines `heddle_compiled_program` for `module`, whose memory is planned.
mlir::OwningOpRef<mlir::ModuleOp> emitProgram(mlir::ModuleOp module,
                                              const std::vector<Variant> &variants,
                                              const runtime::Task &task, const Payload &payload);

} // namespace heddle
