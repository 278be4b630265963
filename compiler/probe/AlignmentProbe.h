// Which of a model's attentions tell what source word a target word translates.
#pragma once

#include "frontend/load/LoadedModel.h"

namespace heddle {

/// Shows `model` names and numbers in one order as a source and in another as its translation, and
/// finds the layers that look where each came from. That takes one pass over the weights. The
/// result has weights of 0 if the model has no such layers.
heddle_alignment probeAlignment(const LoadedModel &model);

} // namespace heddle
