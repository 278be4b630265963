// Memory, in the system's own units.
#pragma once

#include <cstddef>
#include <span>

namespace heddle::runtime {

constexpr std::size_t hugePage = std::size_t{2} << 20;

constexpr std::size_t roundUpToHugePage(std::size_t size) {
  return (size + hugePage - 1) & ~(hugePage - 1);
}

/// Zeros, of which a page takes no memory until it is touched; or null if there is no room. `size`
/// is a multiple of `hugePage`.
std::byte *allocatePages(std::size_t size);
/// `pages` is all that one call of `allocatePages` gave.
void freePages(std::span<std::byte> pages) noexcept;

/// Says whether `pages` are better kept in huge pages, where the system leaves that open.
void preferHugePages(std::span<std::byte> pages, bool prefers);

/// Replaces the whole huge pages within `bytes`, which nothing may ever write, with read-only
/// copies in huge pages, as far as the system allows. Other threads may go on reading meanwhile.
void moveToHugePages(std::span<const std::byte> bytes);

/// Stops `bytes` from counting as the process's memory, until they are next read. They must be
/// mapped from a file and never written, as the program's constants are: anything else is lost.
void releaseFilePages(std::span<const std::byte> bytes);

} // namespace heddle::runtime
