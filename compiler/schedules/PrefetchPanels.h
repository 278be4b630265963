#pragma once

#include <Halide.h>

namespace heddle {

/// The name for a parallel loop over the panels of a matrix of bytes, with tiles of rows inside.
constexpr const char *prefetchingLoop = "prefetching_panel";

/// Has each task of such a loop fetch the next panel while it multiplies by its own, at a pace that
/// makes the fetching end with the task. Halide's own prefetch would ask for the whole panel at
/// once, and wait for most of it.
void prefetchPanels(Halide::Pipeline &pipeline);

} // namespace heddle
