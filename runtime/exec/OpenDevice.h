#pragma once

#include "runtime/exec/Device.h"

#include <memory>

namespace heddle::runtime {

/// The device that runs `variant`, with the program's weights on it. `threads` is the most that the
/// host may keep busy. Throws Error if the machine has no such device.
std::unique_ptr<Device> openDevice(const heddle_program &program, const heddle_variant &variant,
                                   int threads);

} // namespace heddle::runtime
