#include "frontend/load/TrainedFolder.h"

#include "dialect/ir/ModelInfo.h"
#include "frontend/checkpoint/Config.h"
#include "frontend/tokenizers/FolderTokenizer.h"
#include "runtime/support/MappedFile.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <nlohmann/json.hpp>

#include <numeric>

namespace heddle {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr const char *keptInF32Key = "heddle_keep_f32";

std::string readText(const fs::path &path) {
  std::string text(MappedFile(path).bytes());
  if (!llvm::json::isUTF8(text))
    throw Error("{} is to be copied into the trained model's folder, and so must be in UTF-8",
                path.string());
  return text;
}

std::vector<std::string> stringsAt(const json &config, const char *key) {
  const json list = config.value(key, json::array());
  if (!list.is_array() || !llvm::all_of(list, [](const json &item) { return item.is_string(); }))
    throw Error("{} in config.json is {}, but must be a list of strings", key, list.dump());
  return list.get<std::vector<std::string>>();
}

std::string asFile(const json &object) { return object.dump(2) + "\n"; }

/// The text of a config.json that has `settings`, and what `config` says of the input.
std::string configFile(json settings, const json &config) {
  settings["heddle_format"] = folderFormat;
  for (const char *key : {"heddle_pair", promptKey, "heddle_raw_text", "task_specific_params"})
    if (config.contains(key))
      settings[key] = config[key];
  return asFile(settings);
}

/// Where `file` is below the folder of `main`, provided that it would still be found if they moved
/// together. A compiler spells a header as its includer's folder, then what the #include says.
std::optional<fs::path> placeBelow(const fs::path &main, const fs::path &file) {
  auto stepsOf = [](const fs::path &path) {
    std::vector<fs::path> steps(path.begin(), path.end());
    std::erase(steps, ".");
    return steps;
  };
  std::vector<fs::path> folder = stepsOf(main.parent_path()), steps = stepsOf(file);
  auto [unmatched, rest] = std::ranges::mismatch(folder, steps);
  fs::path place =
      std::accumulate(rest, steps.end(), fs::path(), std::divides()).lexically_normal();
  if (unmatched != folder.end() || place.is_absolute() || *place.begin() == "..")
    return std::nullopt;
  return place;
}

} // namespace

bool wasTrainedHere(const json &config) { return config.contains("heddle_format"); }

std::string trainedPair(const json &config) {
  const json pair = config.value("heddle_pair", json());
  return pair.is_string() ? pair.get<std::string>() : "";
}

std::string packFolder(const FolderFiles &files) {
  std::string packed;
  json::to_msgpack(files, packed);
  return packed;
}

FolderFiles trainedFamilyFolder(ModelFolder &original, const json &config, const json &changes) {
  FolderFiles files = tokenizerFiles(original);
  json settings = readJsonObject(original.require("config.json"));
  // The dots in an option's name lead into nested objects, where transformers looks for it.
  for (const auto &change : changes.items()) {
    json *place = &settings;
    for (const llvm::StringRef key : llvm::split(change.key(), '.')) {
      if (!place->is_object())
        *place = json::object();
      place = &(*place)[key.str()];
    }
    *place = change.value();
  }
  // transformers would otherwise round the trained weights to what the original ones were.
  for (const char *key : {"dtype", "torch_dtype"})
    if (settings.contains(key))
      settings[key] = "float32";
  files["config.json"] = configFile(settings, config);

  if (auto path = original.find("generation_config.json")) {
    json generation = readJsonObject(*path);
    for (const auto &change : changes.items())
      if (generation.contains(change.key()))
        generation[change.key()] = change.value();
    files["generation_config.json"] = asFile(generation);
  }
  return files;
}

FolderFiles trainedDefinitionFolder(const std::vector<fs::path> &sources, const json &config,
                                    const json &options, FolderFiles files) {
  const fs::path &main = sources.front();
  for (const fs::path &source : sources) {
    std::optional<fs::path> place = placeBelow(main, source);
    if (!place)
      throw Error(
          "{} includes {}, which a trained model's folder could not hold; move it beside or "
          "below the definition, and include it by a relative path",
          main.string(), source.string());
    files[place->string()] = readText(source);
  }

  for (const auto &option : options.items())
    if (option.key() == "model_type" || option.key().starts_with("heddle_"))
      throw Error("{} has an option '{}', but a model folder needs that name; choose another",
                  main.string(), option.key());
  json settings = options;
  settings["model_type"] = ownModelType;
  settings["heddle_definition"] = main.filename();
  files["config.json"] = configFile(settings, config);
  return files;
}

std::vector<std::string> addedCharacters(const json &config) {
  return stringsAt(config, addedCharactersKey);
}

std::optional<std::string> recordedPrompt(const json &config) {
  const json prompt = config.value(promptKey, json());
  if (prompt.is_null())
    return std::nullopt;
  if (!prompt.is_string())
    throw Error("{} in config.json is {}, but must be a string", promptKey, prompt.dump());
  return prompt.get<std::string>();
}

std::vector<std::string> keptInF32(const json &config) { return stringsAt(config, keptInF32Key); }

void keepInF32(LoadedModel &model, const std::vector<std::string> &names) {
  const auto withNames = [&](std::vector<std::string> all) {
    for (const std::string &name : names)
      if (!llvm::is_contained(all, name))
        all.push_back(name);
    return all;
  };
  ModelInfo info = ModelInfo::read(*model.module);
  info.exact = withNames(info.exact);
  info.write(*model.module);
  if (names.empty() || model.folder.empty())
    return;
  json config = json::parse(model.folder.at("config.json"));
  config[keptInF32Key] = withNames(keptInF32(config));
  model.folder["config.json"] = asFile(config);
}

fs::path definitionIn(ModelFolder &folder, const json &config) {
  json name = config.value("heddle_definition", json());
  if (!name.is_string() || name.get<std::string>().find('/') != std::string::npos)
    throw Error("{}: heddle_definition in config.json is {}, but must be the name of a C++ file in "
                "the same folder",
                folder.name(), name.dump());
  return folder.require(name);
}

} // namespace heddle
