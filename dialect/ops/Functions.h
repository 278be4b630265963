// The functions of a module, by what they are for.
#pragma once

#include "dialect/ops/Ops.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace heddle {

/// What `function` is for. A kernel has no role.
std::optional<Role> roleOf(mlir::func::FuncOp function);
/// Gives `function` a role, and names it after that.
void setRole(mlir::func::FuncOp function, Role role);
/// Creates the function of `role`, as yet with no body and no results.
mlir::func::FuncOp createFunction(mlir::OpBuilder &builder, mlir::Location location, Role role,
                                  mlir::TypeRange arguments);

/// The function of `role`, or null if the module has none.
mlir::func::FuncOp findFunction(mlir::ModuleOp module, Role role);
/// The model as it was defined. If it is missing or has the wrong type, emits an error and is null.
mlir::func::FuncOp findForward(mlir::ModuleOp module);

inline bool isTrainer(mlir::ModuleOp module) {
  return findFunction(module, Role::Update) != nullptr;
}

/// Whether `op` is in a function that reads the parameters while they are being trained.
bool isInTraining(mlir::Operation *op);

/// Whether `function` becomes code that calls kernels. A translator's `@prepare` does not: the
/// compiler runs it.
bool callsKernels(mlir::func::FuncOp function);

inline mlir::func::FuncOp kernelOf(mlir::func::CallOp call) {
  return mlir::SymbolTable::lookupNearestSymbolFrom<mlir::func::FuncOp>(call, call.getCalleeAttr());
}

/// Whether `op` computes nothing, but names a value that is there when its function is called.
inline bool isGiven(mlir::Operation *op) {
  return op->hasTrait<Given>() || isa<mlir::arith::ConstantOp>(op);
}

} // namespace heddle
