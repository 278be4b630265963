// Cuts a model's output layer down to some of its tokens.
#pragma once

#include "frontend/load/LoadedModel.h"

namespace heddle {

/// Leaves `model` with logits for `tokens` alone, which are in rising order. Tokens keep their ids,
/// and the model can still read all of them. Throws Error if its logits come from an op whose
/// columns cannot be computed apart.
void trimOutputLayer(LoadedModel &model, const runtime::Sequence &tokens);

} // namespace heddle
