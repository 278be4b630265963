#include "runtime/support/Pages.h"

#include <windows.h>

namespace heddle::runtime {

std::byte *allocatePages(std::size_t size) {
  return static_cast<std::byte *>(
      VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
}

void freePages(std::span<std::byte> pages) noexcept { VirtualFree(pages.data(), 0, MEM_RELEASE); }

// Windows gives huge pages only to users with the privilege of locking memory.
void preferHugePages(std::span<std::byte> /*pages*/, bool /*prefers*/) {}
void moveToHugePages(std::span<const std::byte> /*bytes*/) {}

void releaseFilePages(std::span<const std::byte> bytes) {
  // Unlocking pages that are not locked takes them out of the working set.
  VirtualUnlock(const_cast<std::byte *>(bytes.data()), bytes.size());
}

} // namespace heddle::runtime
