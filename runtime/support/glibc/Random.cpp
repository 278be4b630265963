#include <sys/random.h>

#include <cstdint>
#include <tuple>

/// std::random_device refers to this, which glibc has had only since 2.36. The tokenizer's library
/// links it in for sampling, which heddle never asks for.
extern "C" std::uint32_t arc4random() noexcept {
  std::uint32_t value = 0;
  return getentropy(&value, sizeof value) == 0 ? value : 0;
}

/// This is as recent. Expat salts its hash tables with a few bytes from it.
// NOLINTNEXTLINE(readability-identifier-naming): glibc's.
extern "C" void arc4random_buf(void *bytes, std::size_t size) noexcept {
  std::ignore = getentropy(bytes, size);
}
