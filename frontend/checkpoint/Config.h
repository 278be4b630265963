// What a model folder says about its model.
#pragma once

#include "frontend/checkpoint/ModelFolder.h"

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <map>
#include <string>

namespace heddle {

/// Throws Error unless the file holds a JSON object.
nlohmann::json readJsonObject(const std::filesystem::path &path);

/// config.json, with the start and end tokens of generation_config.json where that has them.
/// Keys that are null are left out, so that they take their defaults.
nlohmann::json readConfig(ModelFolder &folder);

/// The prefix that asks the model for each of its language pairs, such as "en-de".
std::map<std::string, std::string> languagePairs(const nlohmann::json &config);

/// The licence that the model card names, or nothing.
std::string readLicence(ModelFolder &folder);

} // namespace heddle
