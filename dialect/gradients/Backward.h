#pragma once

#include "dialect/ops/Ops.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace heddle {

/// Gives each op that has a gradient its DifferentiableOpInterface, which Backward needs.
void registerGradientRules(mlir::DialectRegistry &registry);

/// The backward pass of a function, while it is being built at the function's end. Each op's rule
/// builds with it, and tells it what the op contributes to each gradient.
class Backward : public mlir::ImplicitLocOpBuilder {
public:
  /// Adds the gradient of `loss`, summed over its rows, to the `heddle.state gradients` of each
  /// parameter whose values its function reads. Fails at an op that has no rule.
  static llvm::LogicalResult build(CrossEntropyOp loss);

  /// Whether `x` depends on the values of a parameter. If not, it needs no gradient.
  [[nodiscard]] bool wants(mlir::Value x) const { return learned.contains(x); }

  /// Adds to the gradient by `x`. Where `x` was broadcast, `gradient` may be larger than it.
  void add(mlir::Value x, mlir::Value gradient);
  /// Lets `sum` add to the gradient by `constant` in place, and return what it has become.
  void addInPlace(mlir::Value constant, llvm::function_ref<mlir::Value(mlir::Value)> sum);

  /// `Op` applied to each element of `inputs`.
  template <class Op>
  mlir::Value apply(mlir::ValueRange inputs) {
    return MapOp::create(*this, inputs, [&](mlir::OpBuilder &inside, mlir::ValueRange elements) {
      return Op::create(inside, getLoc(), elements).getResult();
    });
  }

  mlir::Value sequences(Domain side) { return function.getArgument(static_cast<unsigned>(side)); }

private:
  explicit Backward(mlir::func::FuncOp function);

  mlir::func::FuncOp function;
  llvm::DenseSet<mlir::Value> learned;
  /// The contributions so far, summed.
  llvm::DenseMap<mlir::Value, mlir::Value> gradients;
};

} // namespace heddle

#include "dialect/gradients/Differentiable.h.inc"
