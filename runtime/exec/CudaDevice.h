#pragma once

#include "runtime/exec/Device.h"

#include <memory>

namespace heddle::runtime {

/// The first NVIDIA GPU that can run the program, with its weights loaded. Given two threads it has
/// two lanes, so that one's kernels run while the other searches. Throws Error.
std::unique_ptr<Device> openCudaDevice(const heddle_program &program, int threads,
                                       const char *library = "libcuda.so.1");

} // namespace heddle::runtime
