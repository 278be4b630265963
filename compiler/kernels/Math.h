// Elementary functions that vectorise on every target, and give the same bits on all that have a
// fused multiply-add.
#pragma once

#include <Halide.h>

namespace heddle::elementary {

/// Within 2e-7 of e^x, relatively, with x clamped to where that is a normal float.
Halide::Expr exp(const Halide::Expr &x);
Halide::Expr log(const Halide::Expr &x);
Halide::Expr tanh(const Halide::Expr &x);
Halide::Expr pow(const Halide::Expr &base, const Halide::Expr &exponent);

/// The bits of the nearest bf16.
Halide::Expr toBf16(const Halide::Expr &x);
/// `x`, which is a float or the bits of a bf16, as a float.
Halide::Expr toFloat(const Halide::Expr &x);

} // namespace heddle::elementary
