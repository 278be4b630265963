// Reduces the normalizer, the pre_tokenizer and the decoder of a tokenizer.json to a pipeline.
#pragma once

#include "frontend/tokenizers/TokenList.h"
#include "runtime/support/Error.h"

namespace heddle {

/// The components of one `stage` of a tokenizer.json, such as "normalizer", with each Sequence
/// spliced in.
std::vector<nlohmann::json> componentsOf(const nlohmann::json &root, const std::string &stage);

/// The error for a `value` of the `part` of a tokenizer.json that heddle cannot follow.
Error unsupportedPart(const std::string &file, std::string_view part, const nlohmann::json &value);

/// Sets the scheme and the pipeline of `list` from the `root` of a tokenizer.json for BPE. Throws
/// Error for a component that heddle cannot follow, and json::exception for a malformed one.
void readPipeline(const nlohmann::json &root, TokenList &list);

/// The pipeline that transformers' Qwen2Tokenizer gives to a vocab.json and its merges.txt.
runtime::BpePipeline qwen2Pipeline();

} // namespace heddle
