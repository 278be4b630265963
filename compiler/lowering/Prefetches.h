// Lowering passes that put prefetches where Halide's directive cannot.
#pragma once

#include <Halide.h>

namespace heddle {

/// How the loops after a prefetch read the region before the one that it asks for.
enum class Reads : std::uint8_t {
  /// They wait for memory, so each line that they load fetches its like in the next region.
  Once,
  /// They compute, so each iteration fetches a little, at a pace that makes both end together. Only
  /// the outermost loop may vary in length; for any other nest the prefetch is dropped.
  Repeatedly,
};

/// Halide asks for all of a prefetch at once, and so waits for most of it. This spreads the
/// prefetch of a contiguous region over the loops that follow it and read the same buffer.
void pacePrefetches(Halide::Pipeline &pipeline, Reads reads);

/// Has each store to an output fetch the line that is `ahead` elements further on. A core finds
/// those by itself only while it writes few rows at a time.
void prefetchStores(Halide::Pipeline &pipeline, int ahead);

} // namespace heddle
