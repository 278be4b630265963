// Prefetches in the places where Halide's directive cannot put them.
#pragma once

#include <Halide.h>

namespace heddle {

constexpr int cacheLineBytes = 64;

/// A zero of the type of `buffer`, whose side effect is to prefetch the cache line that holds the
/// element `index`, counted from the start of the buffer. The index may be out of bounds.
Halide::Expr prefetchOf(const Halide::ImageParam &buffer, const Halide::Expr &index);

/// A prefetch asks for the next region of a buffer, such as the next panel of a weight. This says
/// how the loops after it read the current region.
enum class Reads : std::uint8_t {
  /// They wait for memory. While they read a cache line of this region, they prefetch the same line
  /// of the next.
  Once,
  /// They are busy computing. Each iteration prefetches a little, at a pace that finishes the next
  /// region as they finish this one. Only the outermost loop may vary in length; for any other nest
  /// the prefetch is dropped.
  Repeatedly,
};

/// Halide asks for all of a prefetch at once, and so waits for most of it. This spreads the
/// prefetch of a contiguous region over the loops that follow it and read the same buffer.
void pacePrefetches(Halide::Pipeline &pipeline, Reads reads);

/// Has each store to an output prefetch the line that is `ahead` elements further on. The
/// hardware's own prefetcher foresees those only while few rows are written at a time.
void prefetchStores(Halide::Pipeline &pipeline, int ahead);
/// The same for each load from the input of floats that has this name.
void prefetchLoads(Halide::Pipeline &pipeline, const std::string &buffer, int ahead);

} // namespace heddle
