#pragma once

#include <Halide.h>

namespace heddle {

constexpr int cacheLineBytes = 64;

/// A zero of `type`, whose side effect is to fetch the cache line of that element of `buffer`.
/// The index may be out of bounds.
inline Halide::Expr prefetchOf(Halide::Type type, const Halide::Expr &buffer,
                               const Halide::Expr &index) {
  using namespace Halide::Internal;
  return Call::make(type, Call::prefetch, {buffer, index, 1, 1}, Call::Intrinsic);
}

} // namespace heddle
