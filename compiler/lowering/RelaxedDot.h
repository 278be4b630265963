#pragma once

#include <Halide.h>

namespace heddle {

/// Halide cannot name WebAssembly's relaxed dot product, nor call a function on whole vectors. So
/// this leaves in its place an operation of the same size that no kernel otherwise has, and
/// `finishWasmCode` replaces that:
///
///     sum4(weights * inputs) -> reinterpret<int32>(saturating_sub(weights, inputs))
void markRelaxedDotProducts(Halide::Pipeline &pipeline);

} // namespace heddle
