#pragma once

#include "frontend/checkpoint/ModelFolder.h"

#include <cstdint>
#include <optional>
#include <string>

namespace heddle {

/// The folder's SentencePiece model, if it has a tokenizer. Throws Error if that is of another
/// kind, is corrupt, or gives ids that a model of `vocabulary` tokens does not have.
std::optional<std::string> readTokenizer(ModelFolder &folder, int64_t vocabulary);

} // namespace heddle
