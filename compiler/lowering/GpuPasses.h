// The lowering passes that every kernel for a GPU goes through.
#pragma once

#include <Halide.h>

namespace heddle {

/// Overlaps the loads of a block with its arithmetic, keeps each thread's sums in its own
/// registers, and guards against two faults of Halide's GPU back ends.
void addGpuPasses(Halide::Pipeline &pipeline);

} // namespace heddle
