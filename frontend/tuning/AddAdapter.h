#pragma once

#include "frontend/load/LoadedModel.h"

#include <cstdint>
#include <string>

namespace heddle {

/// Has `model`, which is loaded for training, learn a LoRA adapter of `rank` and nothing else, and
/// says in words how large that is. Each matrix that only multiplies activations gets two factors,
/// unless it is the output layer, tied or already frozen. The model's folder becomes an adapter's.
/// Throws Error if there is no such matrix.
std::string addAdapter(LoadedModel &model, int64_t rank);

} // namespace heddle
