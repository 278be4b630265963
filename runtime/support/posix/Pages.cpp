#include "runtime/support/Pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <string>

namespace heddle::runtime {
namespace {

bool systemHasHugePages() {
  std::string choices;
  std::getline(std::ifstream("/sys/kernel/mm/transparent_hugepage/enabled"), choices);
  return !choices.empty() && choices.find("[never]") == std::string::npos;
}

/// The copy takes the place of the original in a single system call.
bool replaceWithHugePage(std::uintptr_t page) {
  const auto at = [](std::uintptr_t address) { return std::bit_cast<void *>(address); };
  void *room =
      mmap(nullptr, 2 * hugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED)
    return false;
  const auto start = std::bit_cast<std::uintptr_t>(room);
  const std::uintptr_t copy = roundUpToHugePage(start);
  if (copy != start)
    munmap(room, copy - start);
  munmap(at(copy + hugePage), hugePage - (copy - start));

  madvise(at(copy), hugePage, MADV_HUGEPAGE);
  std::memcpy(at(copy), at(page), hugePage);
  mprotect(at(copy), hugePage, PROT_READ);
  if (mremap(at(copy), hugePage, hugePage, MREMAP_MAYMOVE | MREMAP_FIXED, at(page)) != MAP_FAILED)
    return true;
  munmap(at(copy), hugePage);
  return false;
}

} // namespace

std::byte *allocatePages(std::size_t size) {
  // Only a range that begins on a huge page can be kept in them.
  void *room = mmap(nullptr, size + hugePage, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED)
    return nullptr;
  const auto base = std::bit_cast<std::uintptr_t>(room);
  const std::size_t skipped = roundUpToHugePage(base) - base;
  std::byte *start = static_cast<std::byte *>(room) + skipped;
  if (skipped > 0)
    munmap(room, skipped);
  munmap(start + size, hugePage - skipped);
  return start;
}

void freePages(std::span<std::byte> pages) noexcept { munmap(pages.data(), pages.size()); }

void preferHugePages(std::span<std::byte> pages, bool prefers) {
  madvise(pages.data(), pages.size(), prefers ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void moveToHugePages(std::span<const std::byte> bytes) {
  static std::atomic<const std::byte *> movedLast = nullptr;
  if (movedLast.exchange(bytes.data()) == bytes.data() || !systemHasHugePages())
    return;
  const auto start = std::bit_cast<std::uintptr_t>(bytes.data());
  for (std::uintptr_t page = roundUpToHugePage(start);
       page + hugePage <= start + bytes.size() && replaceWithHugePage(page);)
    page += hugePage;
}

void releaseFilePages(std::span<const std::byte> bytes) {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const auto start = std::bit_cast<std::uintptr_t>(bytes.data());
  const std::uintptr_t first = (start + page - 1) / page * page;
  if (const std::uintptr_t end = (start + bytes.size()) / page * page; first < end)
    madvise(std::bit_cast<void *>(first), end - first, MADV_DONTNEED);
}

} // namespace heddle::runtime
