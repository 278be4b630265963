#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace heddle::runtime {

/// Stops `bytes` from counting as the process's memory, until they are next read. They must be
/// mapped from a file and never written, as the program's constants are: anything else is lost.
inline void releaseFilePages(std::span<const std::byte> bytes) {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const auto start = std::bit_cast<std::uintptr_t>(bytes.data());
  const std::uintptr_t first = (start + page - 1) / page * page;
  if (const std::uintptr_t end = (start + bytes.size()) / page * page; first < end)
    madvise(std::bit_cast<void *>(first), end - first, MADV_DONTNEED);
}

} // namespace heddle::runtime
