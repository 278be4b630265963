#pragma once

#include "runtime/search/Engine.h"

namespace heddle::runtime {

/// The options that suit `device`, for a Scheduler with `size` sentences in flight, or with 0 as
/// many as keep it busy. A GPU's caches are fitted to the memory that is free now.
BatchOptions batchFor(const Device &device, int size = 0, int beamSize = SearchOptions().beamSize);

} // namespace heddle::runtime
