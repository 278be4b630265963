#pragma once

#include <cstdint>
#include <string_view>

namespace heddle {

/// The CRC-32 of `bytes`, or of them after whatever gave `before`.
std::uint32_t checksumOf(std::string_view bytes, std::uint32_t before = 0);

/// Views the elements of a vector or a span as they lie in memory.
template <class Range>
std::string_view asBytes(const Range &range) {
  return {reinterpret_cast<const char *>(range.data()), range.size() * sizeof(*range.data())};
}

} // namespace heddle
