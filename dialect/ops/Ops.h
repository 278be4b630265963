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

/// Marks an op that the kernel of a heavy op can apply to each element of its result, on the way to
/// memory. Its result is as wide as its input.
template <typename Op>
class Epilogue : public mlir::OpTrait::TraitBase<Op, Epilogue> {};

/// Marks an op that computes nothing, but names a value that is there when its function is called.
template <typename Op>
class Given : public mlir::OpTrait::TraitBase<Op, Given> {};

/// An amount for one call: `fixed`, and more for each row and for each key that each query sees.
struct Cost {
  int64_t fixed = 0, perRow = 0, perKey = 0;

  /// `amount` for each row of a matrix of `type`.
  static Cost ofRows(mlir::Type type, int64_t amount);
  /// `amount` for each element of `matrix`.
  static Cost ofElements(mlir::Value matrix, int64_t amount) {
    return ofRows(matrix.getType(), amount * widthOf(matrix));
  }

  Cost &operator+=(const Cost &other) {
    fixed += other.fixed;
    perRow += other.perRow;
    perKey += other.perKey;
    return *this;
  }
};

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
