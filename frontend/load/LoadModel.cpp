#include "frontend/load/LoadModel.h"

#include "dialect/ir/ModelInfo.h"
#include "frontend/checkpoint/Checkpoint.h"
#include "frontend/checkpoint/Config.h"
#include "frontend/dsl/Options.h"
#include "frontend/dsl/Trace.h"
#include "frontend/families/Families.h"
#include "frontend/hub/HubFolder.h"
#include "frontend/load/Adapter.h"
#include "frontend/load/BindWeights.h"
#include "frontend/load/ChooseTask.h"
#include "frontend/load/DefinitionFile.h"
#include "frontend/load/Generation.h"
#include "frontend/load/TrainedFolder.h"
#include "frontend/load/Unsupported.h"
#include "frontend/tokenizers/FolderTokenizer.h"
#include "runtime/tokenizer/TokenizerTables.h"

#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace heddle {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

/// Sets the task of a model that has been traced. If it is to be trained, `config` records the
/// task.
void attachTask(LoadedModel &model, TaskSubject subject, json &config, const LoadOptions &options) {
  subject.info = ModelInfo::read(*model.module);
  const json endToken = config.value("eos_token_id", json());
  model.task = chooseTask(subject, config, options);
  if (config.value("eos_token_id", json()) != endToken) {
    subject.info.endToken = config["eos_token_id"];
    subject.info.write(*model.module);
  }
  model.provenance.prompt = recordedPrompt(config).value_or("");
}

/// Takes the folder's generation settings. A definition's config.json holds its options, which may
/// have the names of such settings, so it counts only on request.
void attachGeneration(LoadedModel &model, ModelFolder &folder, const json &config,
                      const LoadOptions &options) {
  const bool isDefinition =
      config.value("model_type", json(ownModelType)) == ownModelType || !options.weights.empty();
  if (!options.generationConfig.value_or(!isDefinition || folder.has("generation_config.json")))
    return;
  GenerationConfig found =
      readGeneration(folder, ModelInfo::read(*model.module), model.task.stopTokens);
  if (config.contains(promptKey))
    suitToPrompt(found, model.task);
  model.task.generation = found.rules;
  model.task.banned = found.banned;
  if (!found.unsupported.empty())
    options.note(fmt::format("these settings in the {} of {} are not built in: {}", found.file,
                             folder.name(), llvm::join(found.unsupported, ", ")));
}

/// How many tokens both sides of the model have.
int64_t sharedVocabulary(const LoadedModel &model) {
  ModelInfo info = ModelInfo::read(*model.module);
  return info.sourceVocabulary == 0 ? info.targetVocabulary
                                    : std::min(info.sourceVocabulary, info.targetVocabulary);
}

void attachTokenizer(LoadedModel &model, const FolderTokenizer &tokenizer, const json &config) {
  const ModelInfo info = ModelInfo::read(*model.module);
  model.tokenizer = tokenizer.pack(info.sourceVocabulary, info.targetVocabulary,
                                   static_cast<runtime::Token>(info.endToken), model.task);
  tokenizer.checkControls(config);
  const auto codec =
      runtime::Codec::create(runtime::TokenizerTables::unpack(model.tokenizer).targetLexicon());
  std::set<uint16_t> targets;
  for (const heddle_pair &pair : model.task.pairs)
    targets.insert(pair.target);
  for (const uint16_t index : targets) {
    runtime::ModelLanguage &target = model.task.languages[index];
    target.missingLetters = missingLetters(*codec, target.code);
  }
}

/// Also lists its tensors in `config`, for `Model::stores`.
std::shared_ptr<Checkpoint> openCheckpoint(ModelFolder &folder, json &config) {
  auto checkpoint = std::make_shared<Checkpoint>(folder);
  config[storedTensorsKey] = llvm::to_vector(llvm::make_first_range(checkpoint->tensors()));
  return checkpoint;
}

/// An adapter to merge into the weights, and the folder that those come from.
struct Adaptation {
  const Adapter &adapter;
  ModelFolder &base;
};

void attachWeights(LoadedModel &model, ModelFolder &folder, std::shared_ptr<Checkpoint> checkpoint,
                   const LoadOptions &options, const Adaptation *adaptation,
                   std::string_view staleTensor = {}) {
  if (adaptation != nullptr)
    checkpoint =
        adaptation->adapter.mergeInto(checkpoint, *model.module, std::exchange(staleTensor, {}));
  model.weights = bindWeights(*model.module, checkpoint, options.note, staleTensor);
  model.weightsIdentity = checkpoint->identity();
  model.provenance.licence = readLicence(folder);
}

std::string modelTypeOf(const json &config, const ModelFolder &folder) {
  auto type = config.find("model_type");
  if (type == config.end() || !type->is_string())
    throw Error("the config.json of {} has no model_type, such as \"t5\"", folder.name());
  return *type;
}

/// A model of a built-in family. Its weights come last, as they may take long to download.
LoadedModel loadFamily(mlir::MLIRContext &context, ModelFolder &folder, json config,
                       const LoadOptions &options, const Adaptation *adaptation) {
  LoadedModel model;
  json used;
  refuseUnsupported(config, folder.name());
  const Family &family = findFamily(modelTypeOf(config, folder));
  config.emplace("eos_token_id", family.endToken);
  config.emplace("decoder_start_token_id",
                 family.startToken ? json(*family.startToken)
                                   : config.value("bos_token_id", config["eos_token_id"]));
  model.module = trace(context, family.definition, config, options.overrides, &used);
  model.provenance.model = folder.name();
  std::optional<FolderTokenizer> tokenizer = FolderTokenizer::read(folder);
  if (!tokenizer)
    throw FolderTokenizer::absent(folder);
  const json ownEndToken = config["eos_token_id"];
  attachTask(
      model,
      {.name = folder.name(), .reads = family.reads, .folder = &folder, .tokenizer = &*tokenizer},
      config, options);
  attachTokenizer(model, *tokenizer, config);
  if (options.training) {
    json changes = json::object();
    for (const std::string &name : llvm::make_first_range(options.overrides))
      changes[name] = used[name];
    // transformers too must stop at the token that a chat frame teaches.
    if (config["eos_token_id"] != ownEndToken) {
      json &stops = changes["eos_token_id"] = model.task.stopTokens;
      stops.insert(stops.begin(), config["eos_token_id"]);
    }
    model.folder = trainedFamilyFolder(folder, config, changes);
    model.origin = {true, family.learningRate, family.labelSmoothing};
  }

  // Only now can the definition learn which tensors are stored.
  const auto checkpoint = openCheckpoint(folder, config);
  model.module = trace(context, family.definition, config, options.overrides);
  const bool areOwnWeights =
      wasTrainedHere(adaptation != nullptr ? readConfig(adaptation->base) : config);
  attachWeights(model, folder, checkpoint, options, adaptation,
                areOwnWeights ? "" : family.staleTensor);
  keepInF32(model, keptInF32(config));
  attachGeneration(model, folder, config, options);
  return model;
}

/// Compiles a definition that the user has named or consented to, and remembers that they have.
std::unique_ptr<DefinitionFile> compileChosen(const fs::path &source, const LoadOptions &options) {
  auto definition = std::make_unique<DefinitionFile>(source, options.resources / "include");
  llvm::for_each(definition->files(), options.reads);
  try {
    if (!options.trustRecords.empty())
      rememberDefinition(options.trustRecords, definition->files());
  } catch (const Error &error) {
    if (options.training || options.trustCode)
      options.note(fmt::format("a folder that holds {} will need --trust-code, as heddle {}; "
                               "XDG_STATE_HOME chooses another place",
                               source.filename().string(), error.what()));
  }
  return definition;
}

/// Compiles the definition that a model folder has brought along, if the user trusts it.
std::unique_ptr<DefinitionFile> compileBrought(const fs::path &source, const LoadOptions &options) {
  if (options.trustCode)
    return compileChosen(source, options);
  const auto vetted =
      options.trustRecords.empty() ? std::nullopt : recallDefinition(options.trustRecords, source);
  if (!vetted)
    throw Error("loading this model would compile and run {}, and you have not used that C++ with "
                "heddle before, or it has changed; read it and the headers beside it, and if you "
                "trust them, add --trust-code",
                source.string());
  auto definition =
      std::make_unique<DefinitionFile>(source, options.resources / "include", *vetted);
  llvm::for_each(definition->files(), options.reads);
  return definition;
}

/// A definition with the options, the weights and the tokenizer in `folder`.
LoadedModel loadStored(mlir::MLIRContext &context, const DefinitionFile &definition,
                       ModelFolder &folder, const LoadOptions &options,
                       const Adaptation *adaptation = nullptr) {
  const fs::path &source = definition.files().front();
  json config = folder.has("config.json") ? readConfig(folder) : json::object(), used;
  LoadedModel model;
  const auto checkpoint = openCheckpoint(folder, config);
  model.module = definition.trace(context, config, options.overrides, used);
  model.provenance.model = source.filename().string();
  // Without any of these, a vocab.json is the definition's own business.
  const bool hasTokenizer = llvm::any_of(
      std::array{"spiece.model", "tokenizer.model", "tokenizer.json", "tokenizer_config.json"},
      [&](const char *name) { return folder.has(name); });
  auto tokenizer = hasTokenizer ? FolderTokenizer::read(folder) : std::nullopt;
  attachTask(
      model,
      {.name = folder.name(), .folder = &folder, .tokenizer = tokenizer ? &*tokenizer : nullptr},
      config, options);
  if (options.training)
    model.folder =
        trainedDefinitionFolder(definition.files(), config, used, tokenizerFiles(folder));

  model.origin = {.pretrained = true};
  model.provenance.weights = folder.name();
  attachWeights(model, folder, checkpoint, options, adaptation);
  keepInF32(model, keptInF32(config));
  attachGeneration(model, folder, config, options);
  if (tokenizer) {
    attachTokenizer(model, *tokenizer, config);
  } else {
    model.task.input = HEDDLE_INPUT_TOKEN_IDS;
    if (llvm::any_of(model.task.frames, [](const auto &frame) { return !frame.prefix.empty(); }))
      throw Error("--pair needs a tokenizer, but {}", FolderTokenizer::absent(folder).what());
    options.note(fmt::format("{}, so the {} token ids", FolderTokenizer::absent(folder).what(),
                             options.training ? "trainer reads" : "translator reads and writes"));
  }
  return model;
}

/// A definition with random weights.
LoadedModel loadSeeded(mlir::MLIRContext &context, const DefinitionFile &definition, uint64_t seed,
                       const LoadOptions &options) {
  json config = json::object(), used;
  const fs::path &source = definition.files().front();
  LoadedModel model;
  model.module = definition.trace(context, config, options.overrides, used);
  model.provenance.model = source.filename().string();
  attachTask(model, {.name = source}, config, options);
  if (options.training) // Before the vocabulary too, as this may refuse the definition.
    model.folder = trainedDefinitionFolder(definition.files(), config, used);

  if (options.vocabulary) {
    ModelInfo info = ModelInfo::read(*model.module);
    VocabularyNeeds needs{.startToken = info.startToken, .endToken = info.endToken, .rows = {}};
    if (!used.contains("vocab_size") || options.overrides.contains("vocab_size"))
      needs.rows = sharedVocabulary(model);
    model.tokenizer = options.vocabulary(needs);

    int64_t pieces = countPieces(model.tokenizer);
    config["vocab_size"] = pieces;
    model.module = definition.trace(context, config, options.overrides, used);
    if (pieces > sharedVocabulary(model))
      throw Error("the vocabulary has {} pieces, but {} has room for only {}", pieces,
                  source.string(), sharedVocabulary(model));
    model.folder = trainedDefinitionFolder(definition.files(), config, used);
  } else {
    model.task.input = HEDDLE_INPUT_TOKEN_IDS;
  }

  model.weights = seedWeights(*model.module, seed);
  model.weightsIdentity = fmt::format("seed {}", seed);
  model.provenance.weights = model.weightsIdentity;
  return model;
}

LoadedModel loadDefinition(mlir::MLIRContext &context, const fs::path &source,
                           const LoadOptions &options) {
  if (options.weights.empty() != options.seed.has_value())
    throw Error("{} is a definition, and needs weights: give either --weights DIR, or --seed N "
                "for random ones",
                source.string());
  if (options.seed)
    return loadSeeded(context, *compileChosen(source, options), *options.seed, options);
  if (!is_directory(options.weights))
    throw Error("--weights {} is not a folder; it should hold model.safetensors",
                options.weights.string());
  LocalFolder folder(options.weights, options.reads);
  return loadStored(context, *compileChosen(source, options), folder, options);
}

/// A folder on this machine, or a model on the Hub.
struct OpenedFolder {
  OpenedFolder(const std::string &name, const std::string &revision, const LoadOptions &options) {
    if (std::error_code absent; fs::exists(name, absent)) {
      files = std::make_unique<LocalFolder>(name, options.reads);
      return;
    }
    auto hub = std::make_unique<HubFolder>(name, HubSettings::fromEnvironment(),
                                           HubRequest{.revision = revision,
                                                      .progress = options.progress,
                                                      .note = options.note,
                                                      .reads = options.reads});
    commit = hub->commit();
    files = std::move(hub);
  }

  std::unique_ptr<ModelFolder> files;
  /// It is empty unless the folder is on the Hub.
  std::string commit;
};

LoadedModel loadFolder(mlir::MLIRContext &context, ModelFolder &folder, bool isDownloaded,
                       const LoadOptions &options, const Adaptation *adaptation = nullptr) {
  const json config = readConfig(folder);
  if (modelTypeOf(config, folder) != ownModelType)
    return loadFamily(context, folder, config, options, adaptation);
  if (isDownloaded)
    throw Error("{} is defined by its own C++, and heddle runs no code that it has downloaded; if "
                "you trust that code, download the folder and name it with --trust-code",
                folder.name());
  return loadStored(context, *compileBrought(definitionIn(folder, config), options), folder,
                    options, adaptation);
}

LoadedModel loadAdapted(mlir::MLIRContext &context, const OpenedFolder &folder,
                        const LoadOptions &options) {
  const Adapter adapter(*folder.files, options.note);
  const auto [name, revision] = adapter.chooseBase(options.base);
  const OpenedFolder base = [&] {
    try {
      return OpenedFolder(name, revision, options);
    } catch (const Error &error) {
      throw Error("cannot open the base of {}: {}; --base names another place for it",
                  adapter.name(), error.what());
    }
  }();
  if (holdsAdapter(*base.files, options.note))
    throw Error("the base of {} is {}, which is an adapter too; name a whole model with --base",
                adapter.name(), name);

  const Adaptation adaptation{adapter, *base.files};
  const bool isDownloaded = !folder.commit.empty() || !base.commit.empty();
  LoadedModel model =
      loadFolder(context, *adapter.over(*base.files), isDownloaded, options, &adaptation);
  model.provenance.revision = base.commit;
  model.provenance.adapter = folder.commit.empty()
                                 ? adapter.name()
                                 : fmt::format("{} at {}", adapter.name(), folder.commit);
  return model;
}

} // namespace

std::string LoadedModel::about() const {
  // In the order of `heddle_input`.
  constexpr std::array inputs = {"token ids", "whole lines", "sentences"};
  const runtime::Pair pair = task.defaultPair();
  const ModelInfo info = ModelInfo::read(*module);
  const std::size_t outputs = info.outputTokens.size();
  const std::pair<std::string_view, std::string> lines[] = {
      {"model", provenance.model},
      {"revision", provenance.revision},
      {"weights", provenance.weights},
      {"adapter", provenance.adapter},
      {"licence", provenance.licence},
      {"input", inputs.at(task.input)},
      {"pair", pair.name()},
      {"pairs", task.pairs.size() > 1 ? task.listPairs() : ""},
      {"prompt", provenance.prompt.empty() ? "" : json(provenance.prompt).dump()},
      {"output tokens", outputs > 0 ? fmt::format("{} of {}", outputs, info.targetVocabulary) : ""},
      {"added characters", task.addedCharacters},
      {"letters without a token", pair.target.missingLetters}};
  std::string text;
  for (const auto &[name, value] : lines)
    if (!value.empty())
      text += fmt::format("{}: {}\n", name, value);
  return text;
}

bool isDefinitionFile(const fs::path &model) {
  std::error_code absent;
  return llvm::is_contained({".cpp", ".cc", ".cxx"}, model.extension().string()) &&
         !is_directory(model, absent);
}

LoadedModel loadModel(mlir::MLIRContext &context, const std::string &model,
                      const LoadOptions &options) {
  fs::path path = model;
  std::error_code whyNot;
  fs::file_status status = fs::status(path, whyNot);
  bool isSource = isDefinitionFile(path);

  refuseGguf(model);
  if (!exists(status) && (isSource || !isHubId(model)))
    throw Error("cannot read '{}': {}; a model is a folder, a .cpp file or a Hub id such as "
                "google-t5/t5-small",
                model, whyNot.message());
  if (options.revision && exists(status))
    throw Error("--revision is for a model on the Hub, but {} is on this machine", model);
  const auto refuseBase = [&] {
    if (!options.base.empty())
      throw Error("--base is for a LoRA adapter, which {} is not", model);
  };
  if (isSource) {
    refuseBase();
    return loadDefinition(context, path, options);
  }

  if (options.seed || !options.weights.empty())
    throw Error("--weights and --seed are for a definition (a .cpp file), which {} is not", model);
  if (exists(status) && !is_directory(status))
    throw Error("{} is a file, but not a definition (.cpp); for a checkpoint, name its folder",
                model);
  const OpenedFolder folder(model, options.revision.value_or("main"), options);
  if (holdsAdapter(*folder.files, options.note))
    return loadAdapted(context, folder, options);
  refuseBase();
  LoadedModel loaded = loadFolder(context, *folder.files, !folder.commit.empty(), options);
  loaded.provenance.revision = folder.commit;
  return loaded;
}

} // namespace heddle
