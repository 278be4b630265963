// The files that make a trainer's output a model folder, besides its weights.
#pragma once

#include "frontend/checkpoint/ModelFolder.h"
#include "frontend/load/LoadedModel.h"

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

/// The `model_type` of a folder that holds its own definition.
constexpr std::string_view ownModelType = "heddle";

/// In config.json, the list of the characters that vocabulary repair has given tokens.
constexpr const char *addedCharactersKey = "heddle_added_characters";

/// In config.json, the prompt that the model was trained with, as `--prompt` would give it.
constexpr const char *promptKey = "heddle_prompt";

/// Whether heddle trained the model, which then reads its input and its weights as it did in
/// training.
bool wasTrainedHere(const nlohmann::json &config);

/// The files as `heddle_training` holds them.
std::string packFolder(const FolderFiles &files);

/// For a built-in family: what transformers needs from `original`, with the options in `changes`
/// and the language pairs of `config`. Throws Error.
FolderFiles trainedFamilyFolder(ModelFolder &original, const nlohmann::json &config,
                                const nlohmann::json &changes);

/// For a definition: its `sources`, the main one first, and a config.json with its `options` and
/// the language pairs of `config`, beside the `files` of any tokenizer. Throws Error if a folder
/// cannot hold them.
FolderFiles trainedDefinitionFolder(const std::vector<std::filesystem::path> &sources,
                                    const nlohmann::json &config, const nlohmann::json &options,
                                    FolderFiles files = {});

/// The characters that a trained folder's `config` lists as added. Throws Error.
std::vector<std::string> addedCharacters(const nlohmann::json &config);

/// The prompt that a trained folder's `config` records, if any. Throws Error.
std::optional<std::string> recordedPrompt(const nlohmann::json &config);

/// The names of `--keep-f32` that a trained folder's `config` remembers. Throws Error.
std::vector<std::string> keptInF32(const nlohmann::json &config);

/// Leaves the weights of these names out of int8, in `model` and in the folder that it trains into.
void keepInF32(LoadedModel &model, const std::vector<std::string> &names);

/// The main source of a folder that holds its own definition. Throws Error.
std::filesystem::path definitionIn(ModelFolder &folder, const nlohmann::json &config);

/// The pair that heddle trained the model for, or nothing.
std::string trainedPair(const nlohmann::json &config);

} // namespace heddle
