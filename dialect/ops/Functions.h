// The functions of a module, by what they are for.
#pragma once

#include "dialect/ops/Ops.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace heddle {

/// The model as it was defined, or null after an error.
inline mlir::func::FuncOp findForward(mlir::ModuleOp module) {
  auto forward = module.lookupSymbol<mlir::func::FuncOp>("forward");
  const auto takes = [&](Domain side) {
    auto sequences = dyn_cast<SequencesType>(forward.getArgumentTypes()[static_cast<size_t>(side)]);
    return sequences && sequences.getSide() == side;
  };
  if (forward && !forward.isExternal() && forward.getNumArguments() == 2 && takes(Domain::Source) &&
      takes(Domain::Target) && forward.getNumResults() == 1 &&
      domainOf(forward.getResultTypes().front()) == Domain::Target)
    return forward;
  module.emitError("expected a @forward from source and target sequences to logits");
  return nullptr;
}

/// Whether `op` is in a function that reads the parameters while they are being trained.
inline bool isInTraining(mlir::Operation *op) {
  auto function = op->getParentOfType<mlir::func::FuncOp>();
  return function && llvm::is_contained({"evaluate", "gradient", "update"}, function.getName());
}

inline mlir::func::FuncOp kernelOf(mlir::func::CallOp call) {
  return mlir::SymbolTable::lookupNearestSymbolFrom<mlir::func::FuncOp>(call, call.getCalleeAttr());
}

inline bool isTrainer(mlir::ModuleOp module) { return module.lookupSymbol("update") != nullptr; }

/// Whether `op` computes nothing, but names a value that is there when its function is called.
inline bool isGiven(mlir::Operation *op) {
  return isa<CacheOp, ParameterOp, PreparedOp, SettingsOp, StateOp, mlir::arith::ConstantOp>(op);
}

/// Whether `function` becomes code that calls kernels. A translator's `@prepare` does not: the
/// compiler runs it.
inline bool callsKernels(mlir::func::FuncOp function) {
  return function.isPublic() && (function.getName() != "prepare" ||
                                 isTrainer(function->getParentOfType<mlir::ModuleOp>()));
}

} // namespace heddle
