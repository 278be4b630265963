#pragma once

#include "compiler/kernels/Interface.h"

namespace heddle {

/// A scalar region, applied to `arguments`. The result is strict: fast-math would let it round one
/// way in one tile and another way in the next, and a sentence's result would depend on its batch.
Halide::Expr translate(mlir::Region &region, const std::vector<Halide::Expr> &arguments,
                       Interface &interface);

} // namespace heddle
