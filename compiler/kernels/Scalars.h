#pragma once

#include "compiler/kernels/Interface.h"

namespace heddle {

/// A scalar region, applied to `arguments`. The result is strict: fast-math would let it round one
/// way in one tile and another way in the next, and a sentence's result would depend on its batch.
Halide::Expr translate(mlir::Region &region, const std::vector<Halide::Expr> &arguments,
                       Interface &interface);

/// The element at (column, row) of a map or a drop, given those of its inputs.
Halide::Expr elementwise(mlir::Operation *op, llvm::function_ref<Halide::Expr(mlir::Value)> input,
                         const Halide::Expr &column, const Halide::Expr &row, Interface &interface);

/// `x` after dropout, in a row of that `noise`.
Halide::Expr drop(const Halide::Expr &x, const Halide::Expr &noise, const Halide::Expr &site,
                  const Halide::Expr &column, const llvm::APFloat &rate);

/// A number as an index: clamped to `size`, and rounded down.
Halide::Expr indexInto(int64_t size, const Halide::Expr &x);

/// `x`, or 0 where `column` lies in the padding of `type`.
Halide::Expr unpadded(const Halide::Expr &x, const Halide::Expr &column, mlir::Type type);

} // namespace heddle
