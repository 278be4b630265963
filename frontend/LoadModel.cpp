#include "frontend/LoadModel.h"

#include "dialect/ModelInfo.h"
#include "frontend/checkpoint/Checkpoint.h"
#include "frontend/checkpoint/Config.h"
#include "frontend/checkpoint/Tokenizer.h"
#include "frontend/definition/DefinitionFile.h"
#include "frontend/dsl/Trace.h"
#include "frontend/hub/HubFolder.h"
#include "frontend/models/Families.h"
#include "frontend/weights/Weights.h"

#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace heddle {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

void addAbout(LoadedModel &model, std::string_view name, std::string_view value) {
  if (!value.empty())
    model.about += fmt::format("{}: {}\n", name, value);
}

void choosePair(LoadedModel &model, const std::string &name, const json &config,
                const LoadOptions &options) {
  std::map<std::string, std::string> pairs = languagePairs(config);
  std::string known = llvm::join(llvm::make_first_range(pairs), ", ");
  std::string pair = llvm::StringRef(options.pair).lower();
  if (pair.empty()) {
    if (pairs.empty())
      return;
    options.note(fmt::format("without --pair, each line must begin with its own task prefix, and "
                             "is not split into sentences; {} has the pairs {}",
                             name, known));
    // The runtime reads this.
    addAbout(model, "task prefix", "on each line");
    return;
  }
  if (pairs.empty())
    throw Error("{} lists no language pairs; leave out --pair", name);
  if (!pairs.contains(pair))
    throw Error("{} has no pair '{}'; it has {}", name, options.pair, known);
  model.prefix = pairs[pair];
  addAbout(model, "pair", pair);
}

/// Returns whether the folder has one.
bool attachTokenizer(LoadedModel &model, ModelFolder &folder) {
  ModelInfo info = ModelInfo::read(*model.module);
  int64_t vocabulary = info.sourceVocabulary == 0
                           ? info.targetVocabulary
                           : std::min(info.sourceVocabulary, info.targetVocabulary);
  model.tokenizer = readTokenizer(folder, vocabulary).value_or("");
  return !model.tokenizer.empty();
}

void attachWeights(LoadedModel &model, ModelFolder &folder) {
  auto checkpoint = std::make_shared<Checkpoint>(folder);
  model.weights = bindWeights(*model.module, checkpoint);
  model.weightsIdentity = checkpoint->identity();
  addAbout(model, "licence", readLicence(folder));
}

/// A model of a built-in family. Its weights come last, as they may take long to download.
LoadedModel loadFolder(mlir::MLIRContext &context, ModelFolder &folder,
                       const LoadOptions &options) {
  json config = readConfig(folder);
  auto family = config.find("model_type");
  if (family == config.end() || !family->is_string())
    throw Error("the config.json of {} has no model_type, such as \"t5\"", folder.name());

  LoadedModel model;
  model.module = trace(context, findFamily(family->get<std::string>()), config, options.overrides);
  addAbout(model, "model", folder.name());
  choosePair(model, folder.name(), config, options);
  if (!attachTokenizer(model, folder))
    throw folder.lacks("spiece.model");
  attachWeights(model, folder);
  return model;
}

LoadedModel loadFromHub(mlir::MLIRContext &context, const std::string &id,
                        const LoadOptions &options) {
  HubSettings settings = HubSettings::fromEnvironment();
  HubFolder folder(id, settings, options.progress);
  if (!settings.offline && !folder.whyOffline().empty())
    options.note(fmt::format("using the cached copy of {}, as {}", id, folder.whyOffline()));
  LoadedModel model = loadFolder(context, folder, options);
  addAbout(model, "revision", folder.commit());
  return model;
}

LoadedModel loadDefinition(mlir::MLIRContext &context, const fs::path &source,
                           const LoadOptions &options) {
  bool stored = !options.weights.empty();
  if (stored == options.seed.has_value())
    throw Error("{} is a definition, and needs weights: give either --weights DIR, or --seed N "
                "for random ones",
                source.string());
  if (stored && !is_directory(options.weights))
    throw Error("--weights {} is not a folder; it should hold model.safetensors",
                options.weights.string());
  LocalFolder folder(options.weights);
  json config = stored && folder.has("config.json") ? readConfig(folder) : json::object();

  LoadedModel model;
  model.module =
      traceFile(context, source, options.resources / "include", config, options.overrides);
  addAbout(model, "model", source.filename().string());
  choosePair(model, source, config, options);
  if (!stored) {
    model.weights = seedWeights(*model.module, *options.seed);
    model.weightsIdentity = fmt::format("seed {}", *options.seed);
    addAbout(model, "weights", model.weightsIdentity);
    return model;
  }

  addAbout(model, "weights", folder.name());
  attachWeights(model, folder);
  if (!attachTokenizer(model, folder)) {
    if (!model.prefix.empty())
      throw Error("--pair needs a tokenizer, but {}", folder.lacks("spiece.model").what());
    options.note(fmt::format("{}, so the translator reads and writes token ids",
                             folder.lacks("spiece.model").what()));
  }
  return model;
}

} // namespace

LoadedModel loadModel(mlir::MLIRContext &context, const std::string &model,
                      const LoadOptions &options) {
  fs::path path = model;
  std::error_code whyNot;
  fs::file_status status = fs::status(path, whyNot);
  bool isSource = llvm::is_contained({".cpp", ".cc", ".cxx"}, path.extension().string());

  if (!exists(status) && (isSource || !isHubId(model)))
    throw Error("cannot read '{}': {}; a model is a folder, a .cpp file or a Hub id such as "
                "google-t5/t5-small",
                model, whyNot.message());
  if (isSource && !is_directory(status))
    return loadDefinition(context, path, options);

  if (options.seed || !options.weights.empty())
    throw Error("--weights and --seed are for a definition (a .cpp file), which {} is not", model);
  if (!exists(status))
    return loadFromHub(context, model, options);
  if (!is_directory(status))
    throw Error("{} is a file, but not a definition (.cpp); for a checkpoint, name its folder",
                model);
  LocalFolder folder(path);
  return loadFolder(context, folder, options);
}

} // namespace heddle
