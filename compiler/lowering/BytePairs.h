// Lowering passes for processors with no instruction that sums four products of bytes. Each has
// them summed in pairs, at 16 bits, before they are widened.
#pragma once

#include <Halide.h>

namespace heddle {

/// sum4(a * b) -> sum2(saturating_sum2(a * b)), which selects vpmaddubsw and vpmaddwd; and
/// sum4(a * b + c * d) -> sum2(saturating_sum2(a * b) + saturating_sum2(c * d)), which saves a
/// vpmaddwd. Both are exact because `heddle.quantize` keeps each quartet within 16 bits.
/// A sum2(a * b) that the algorithm itself has in 16 bits selects vpmaddubsw likewise.
void sumInSaturatingPairs(Halide::Pipeline &pipeline);

/// sum4(a * b) -> sum2(even(a) * even(b) + odd(a) * odd(b)) for signed bytes, which selects smull,
/// smlal and sadalp. It is exact because no weight is -128.
void sumEvenAndOddBytes(Halide::Pipeline &pipeline);

} // namespace heddle
