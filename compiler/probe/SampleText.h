// The input on which a model is tried when the user has given none.
#pragma once

#include "dialect/reference/Interpreter.h"
#include "frontend/load/LoadedModel.h"
#include "runtime/tokenizer/Tokenizer.h"

namespace heddle {

/// That of the model's default pair, if it has one.
std::optional<runtime::Tokenizer> tokenizerOf(const LoadedModel &model);

/// A few plain English sentences.
std::vector<std::string> sampleSentences();

/// Those sentences as the model's sources and as its targets, as far as their logits take little
/// memory. Seeded random tokens stand for what its tokenizer cannot spell, or for all if it has
/// none.
reference::Batch sampleBatch(const LoadedModel &model);

} // namespace heddle
