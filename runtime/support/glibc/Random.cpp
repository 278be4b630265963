#include <sys/random.h>

#include <cstdint>

/// std::random_device refers to this, which glibc has had only since 2.36. The tokenizer's library
/// links it in for sampling, which heddle never asks for.
extern "C" std::uint32_t arc4random() noexcept {
  std::uint32_t value = 0;
  return getentropy(&value, sizeof value) == 0 ? value : 0;
}
