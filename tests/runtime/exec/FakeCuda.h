#pragma once

#include <cstddef>

/// A stand-in for libcuda, built as a shared library. Like a busy GPU it does nothing until it is
/// waited for, and it refuses calls that break the driver's rules on contexts, pinned memory,
/// shared memory and capture.
namespace heddle::runtime::fake {

/// Any code that begins with this compiles. Its kernels take a heddle_function, which they run on
/// the host, and then its heddle_context and heddle_call.
constexpr char ptx[] = ".version";

struct Cuda {
  int devices = 1;
  int major = 9, minor = 0;
  std::size_t freeBytes = std::size_t{64} << 20;

  int modulesLoaded = 0, graphsMade = 0, graphLaunches = 0, waits = 0;
  int allocations = 0;
  /// Made and not yet destroyed, of all kinds.
  int objects = 0;
};

/// The machine that it pretends to be, and what it has been asked.
extern Cuda cuda;

} // namespace heddle::runtime::fake
