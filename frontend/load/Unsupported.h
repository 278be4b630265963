// The kinds of checkpoint that heddle knows of, and cannot compile.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

namespace heddle {

/// Throws Error if `config`, of the model `name`, is that of a mixture of experts, or of weights
/// that are quantised already.
void refuseUnsupported(const nlohmann::json &config, const std::string &name);

/// Throws Error if `model` is a GGUF file, or a folder or a Hub id that has only such files.
void refuseGguf(const std::string &model);

} // namespace heddle
