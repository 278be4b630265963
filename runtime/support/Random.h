// Training's randomness is counted rather than drawn: each number is a hash of what it is for, so
// there is no generator to save, and no order in which numbers must be asked for.
#pragma once

#include <cstdint>

namespace heddle::runtime {

/// Folds each value in with a round of SplitMix64. Saved runs depend on this staying as it is.
template <class... Integers>
constexpr std::uint64_t hashOf(Integers... values) {
  std::uint64_t hash = 0;
  for (const std::uint64_t value : {static_cast<std::uint64_t>(values)...}) {
    hash += value + 0x9e3779b97f4a7c15;
    hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9;
    hash = (hash ^ (hash >> 27)) * 0x94d049bb133111eb;
    hash ^= hash >> 31;
  }
  return hash;
}

} // namespace heddle::runtime
