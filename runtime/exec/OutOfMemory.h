#pragma once

#include "runtime/exec/Device.h"

#include <cstddef>
#include <string_view>

namespace heddle::runtime {

/// Rounded up.
constexpr std::size_t mebibytes(std::size_t bytes) { return (bytes + (1 << 20) - 1) >> 20; }

[[noreturn]] inline void throwOutOfMemory(std::string_view device, std::size_t wanted,
                                          std::size_t available) {
  throw OutOfMemory("too little memory on {}: {} MiB more are wanted, and {} MiB are available; a "
                    "smaller batch, beam or length limit needs less",
                    device, mebibytes(wanted), available >> 20);
}

} // namespace heddle::runtime
