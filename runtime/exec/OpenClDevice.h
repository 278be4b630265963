#pragma once

#include "runtime/exec/Device.h"

#include <memory>

namespace heddle::runtime {

/// The first OpenCL GPU or, failing that, any OpenCL device, with the program's weights loaded.
/// As Halide's do, each kernel must take its local memory as an extra last argument. Throws Error.
std::unique_ptr<Device> openOpenClDevice(const heddle_program &program,
                                         const char *library = "libOpenCL.so.1");

} // namespace heddle::runtime
