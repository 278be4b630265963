#pragma once

#include "dialect/ir/Types.h"

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/OpDefinition.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/Interfaces/ControlFlowInterfaces.h>
#include <mlir/Interfaces/InferTypeOpInterface.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace heddle {

class Backward;

/// Marks an op that costs enough to have a kernel and a schedule built around it.
template <typename Op>
class Heavy : public mlir::OpTrait::TraitBase<Op, Heavy> {};

/// Checks that `region` is scalar code from `arguments` to `result`.
llvm::LogicalResult verifyScalarRegion(mlir::Region &region, mlir::TypeRange arguments,
                                       mlir::Type result);

/// Checks that dropout can keep anything at `rate`; else reports it as an error of `name`.
llvm::LogicalResult verifyDropoutRate(std::optional<mlir::Location> location, llvm::StringRef name,
                                      const llvm::APFloat &rate);

/// The values from outside that `op` reads: its operands, and the tables that it looks up.
llvm::SmallVector<mlir::Value> inputsOf(mlir::Operation *op);

} // namespace heddle

#include "dialect/ir/Interfaces.h.inc"
#define GET_OP_CLASSES
#include "dialect/ops/Ops.h.inc"
