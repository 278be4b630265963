// How floats are rounded. Left alone, Halide and LLVM reorder sums and fuse products as suits each
// vector width, so that results would differ between instruction sets.
#pragma once

#include <Halide.h>

namespace heddle {

/// a * b + c, rounded once, which no simplification takes apart and `strict_float` leaves fused.
/// A pipeline that has one needs one of the passes below.
Halide::Expr multiplyAdd(const Halide::Expr &a, const Halide::Expr &b, const Halide::Expr &c);

/// Makes all arithmetic strict, so that it rounds alike on every CPU with a fused multiply-add:
///
/// - A `multiplyAdd` is fused, and so is a sum with a product that is not strict already.
/// - A sum across a vector adds one half to the other until one lane is left.
///
/// Halide cannot name a fused multiply-add. So this leaves a strict sum of a product that is not
/// strict, and `emitMachineCode` joins the two.
void fixRounding(Halide::Pipeline &pipeline);

/// For a GPU, whose own compiler decides what to fuse.
void expandMultiplyAdds(Halide::Pipeline &pipeline);

} // namespace heddle
