// What a model folder says about its model.
#pragma once

#include "frontend/checkpoint/ModelFolder.h"

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <string>

namespace heddle {

/// The `heddle_format` of the folders that trainers write, and the newest that can be read.
constexpr int folderFormat = 1;

/// Where `readConfig` puts the tokens that `eos_token_id` lists after its first.
constexpr const char *stopTokensKey = "heddle_stop_tokens";
/// Where it lists the keys that were null.
constexpr const char *nullOptionsKey = "heddle_nulls";

/// Throws Error unless the file holds a JSON object.
nlohmann::json readJsonObject(const std::filesystem::path &path);

/// config.json, with the start and end tokens of generation_config.json where that has them.
/// Keys that are null are left out, so that they take their defaults. Throws Error for a
/// folder of a newer format.
nlohmann::json readConfig(ModelFolder &folder);

/// The licence that the model card names, or nothing.
std::string readLicence(ModelFolder &folder);

} // namespace heddle
