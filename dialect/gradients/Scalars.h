// Derivatives of scalar regions.
#pragma once

#include <mlir/IR/Builders.h>
#include <mlir/IR/IRMapping.h>

namespace heddle {

/// Copies the ops of `region` to the builder's place, as applied to `arguments`.
mlir::IRMapping replay(mlir::OpBuilder &builder, mlir::Region &region, mlir::ValueRange arguments);

/// Builds `seed` times the derivative of `region` by one of its values, at `arguments`. A null seed
/// is 1. What turns out not to be needed is left for canonicalisation to remove.
mlir::Value buildDerivative(mlir::OpBuilder &builder, mlir::Region &region,
                            mlir::ValueRange arguments, mlir::Value by, mlir::Value seed = {});

/// Fills the empty `target` with a function of the arguments of `region` that gives `value`, which
/// is one of the region's values.
void defineValue(mlir::Region &target, mlir::Region &region, mlir::Value value);
/// Fills the empty `target` with the derivative of `region` by `by`, which is one of its values.
void defineDerivative(mlir::Region &target, mlir::Region &region, mlir::Value by);

} // namespace heddle
