#pragma once

#include "frontend/tokenizers/TokenList.h"

#include <filesystem>

namespace heddle {

/// Reads the vocabulary and the pipeline in the `contents` of a tokenizer.json that is BPE, or was
/// converted from a SentencePiece model. Throws Error for any other, with the part of it that
/// heddle cannot follow.
TokenList readTokenizerJson(const std::filesystem::path &path, const nlohmann::json &contents);

} // namespace heddle
