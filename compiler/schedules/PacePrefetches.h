#pragma once

#include <Halide.h>

namespace heddle {

/// Halide asks for all of a prefetch at once, and so waits for most of it. This spreads the
/// prefetch of a contiguous region over the nest of loops that follows it and reads the same
/// buffer, at a pace that makes both end together. Only the outermost loop may vary in length;
/// for any other nest the prefetch is dropped.
void pacePrefetches(Halide::Pipeline &pipeline);

} // namespace heddle
