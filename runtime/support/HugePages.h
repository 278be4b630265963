#pragma once

#include <cstddef>
#include <span>

namespace heddle::runtime {

constexpr std::size_t hugePage = std::size_t{2} << 20;

constexpr std::size_t roundUpToHugePage(std::size_t size) {
  return (size + hugePage - 1) & ~(hugePage - 1);
}

/// Replaces the whole huge pages within `bytes`, which nothing may ever write, with read-only
/// copies in huge pages, as far as the system allows. Other threads may go on reading meanwhile.
void moveToHugePages(std::span<const std::byte> bytes);

} // namespace heddle::runtime
