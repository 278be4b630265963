#pragma once

#include "runtime/exec/Device.h"

#include <memory>

namespace heddle::runtime {

/// The device that runs `variant`, with the program's weights on it. `threads` is the most that the
/// host may keep busy. Throws Error if the machine has no such device.
std::unique_ptr<Device> openDevice(const heddle_program &program, const heddle_variant &variant,
                                   int threads);

/// The first NVIDIA GPU that can run the program, with its weights loaded. Given two threads it has
/// two lanes, so that one's kernels run while the other searches. Throws Error.
std::unique_ptr<Device> openCudaDevice(const heddle_program &program, int threads,
                                       const char *library = "libcuda.so.1");

/// The first OpenCL GPU or, failing that, any OpenCL device, with the program's weights loaded.
/// As Halide's do, each kernel must take its local memory as an extra last argument. Throws Error.
std::unique_ptr<Device> openOpenClDevice(const heddle_program &program,
                                         const char *library = "libOpenCL.so.1");

} // namespace heddle::runtime
