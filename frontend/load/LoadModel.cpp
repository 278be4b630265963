#include "frontend/load/LoadModel.h"

#include "dialect/ir/ModelInfo.h"
#include "frontend/checkpoint/Checkpoint.h"
#include "frontend/checkpoint/Config.h"
#include "frontend/dsl/Options.h"
#include "frontend/dsl/Trace.h"
#include "frontend/families/Families.h"
#include "frontend/hub/HubFolder.h"
#include "frontend/load/BindWeights.h"
#include "frontend/load/DefinitionFile.h"
#include "frontend/load/Generation.h"
#include "frontend/load/TrainedFolder.h"
#include "frontend/load/Tuning.h"
#include "frontend/tokenizers/Alphabets.h"
#include "frontend/tokenizers/FolderTokenizer.h"
#include "runtime/support/About.h"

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

/// The pair that heddle trained the model for, or nothing.
std::string trainedPair(const json &config) {
  const json pair = config.value("heddle_pair", json());
  return pair.is_string() ? pair.get<std::string>() : "";
}

/// Whether heddle trained the model, which then reads its input and its weights as it did in
/// training.
bool wasTrainedHere(const json &config) { return config.contains("heddle_format"); }

/// Has the tokenizer tag each sentence for `pair`.
void chooseTags(LoadedModel &model, const std::string &name, const std::string &pair,
                const json &config, FolderTokenizer &tokenizer) {
  Languages &languages = tokenizer.languages;
  if (const std::string trained = trainedPair(config); !trained.empty())
    std::tie(languages.source, languages.target) = splitPair(trained);
  addAbout(model, "pair", tokenizer.choosePair(pair, name));
  if (!languages.tags.empty() && tokenizer.sourceOpening.empty() &&
      tokenizer.targetOpening.empty() && !wasTrainedHere(config))
    throw Error(
        "{} must be told which language to write, and needs --pair FROM-TO; its tags are {}", name,
        languages.list());
}

/// Sets the model's prefix for `pair`.
void choosePrefix(LoadedModel &model, const std::string &name, const std::string &pair,
                  json &config, Reads reads, const LoadOptions &options) {
  if (options.training && !pair.empty() && languagePairs(config).empty())
    addLanguagePair(config, pair);

  std::map<std::string, std::string> pairs = languagePairs(config);
  std::string known = llvm::join(llvm::make_first_range(pairs), ", ");
  if (pair.empty()) {
    if (pairs.empty() && reads != Reads::PrefixedLines)
      return;
    options.note(fmt::format("without --pair, each line must begin with its own task prefix, and "
                             "is not split into sentences; {} {}",
                             name, pairs.empty() ? "lists no pairs" : "has the pairs " + known));
    // The runtime reads this.
    addAbout(model, "task prefix", "on each line");
    return;
  }
  if (pairs.empty())
    throw Error("{} lists no language pairs; leave out --pair", name);
  if (!pairs.contains(pair))
    throw Error("{} has no pair '{}'; it has {}", name, options.pair.empty() ? pair : options.pair,
                known);
  model.prefix = pairs[pair];
  addAbout(model, "pair", pair);
}

/// Says how the model takes its input. If it is to be trained, `config` comes to say so too.
void describeInput(LoadedModel &model, const std::string &name, json &config,
                   FolderTokenizer *tokenizer, Reads reads, const LoadOptions &options) {
  const std::string pair =
      options.pair.empty() ? trainedPair(config) : llvm::StringRef(options.pair).lower();
  if (options.training && !pair.empty())
    config["heddle_pair"] = pair;
  if (tokenizer && tokenizer->knowsLanguages())
    chooseTags(model, name, pair, config, *tokenizer);
  else
    choosePrefix(model, name, pair, config, reads, options);
  const Sides sides{.pair = std::string(runtime::describe(model.about, "pair")),
                    .targetsSuffice = ModelInfo::read(*model.module).sourceVocabulary == 0};
  if (options.isRawText && options.isRawText(sides))
    config["heddle_raw_text"] = true;
  if (config.value("heddle_raw_text", json()) == true)
    addAbout(model, "text", "raw"); // The runtime reads this.
  addAbout(model, "added characters", llvm::join(addedCharacters(config), " ")); // And this.
}

/// Takes the folder's generation settings. A definition's config.json holds its options, which may
/// have the names of such settings, so it counts only on request.
void attachGeneration(LoadedModel &model, ModelFolder &folder, const json &config,
                      const FolderTokenizer *tokenizer, Reads reads, const LoadOptions &options) {
  const json type = config.value("model_type", json(ownModelType));
  ModelInfo info = ModelInfo::read(*model.module);
  // transformers leaves it to the tokenizer to begin a prompt.
  info.generation.barePrompts = info.sourceVocabulary == 0 && type != ownModelType;
  const bool isDefinition = type == ownModelType || !options.weights.empty();
  if (options.generationConfig.value_or(!isDefinition || folder.has("generation_config.json"))) {
    const GenerationConfig found = readGeneration(folder, info);
    info.generation = found.rules;
    if (!found.unsupported.empty())
      options.note(fmt::format("these settings in the {} of {} are not built in: {}", found.file,
                               folder.name(), llvm::join(found.unsupported, ", ")));
  }
  info.generation.wholeLines =
      reads == Reads::Lines && options.pair.empty() && trainedPair(config).empty();
  if (tokenizer && !tokenizer->languages.tags.empty() && !tokenizer->targetOpening.empty())
    info.generation.firstToken = tokenizer->targetOpening.front();
  info.write(*model.module);
}

/// How many tokens both sides of the model have.
int64_t sharedVocabulary(const LoadedModel &model) {
  ModelInfo info = ModelInfo::read(*model.module);
  return info.sourceVocabulary == 0 ? info.targetVocabulary
                                    : std::min(info.sourceVocabulary, info.targetVocabulary);
}

void attachTokenizer(LoadedModel &model, const FolderTokenizer &tokenizer, const json &config) {
  const ModelInfo info = ModelInfo::read(*model.module);
  model.tokenizer = tokenizer.pack(info.sourceVocabulary, info.targetVocabulary, info.endToken);
  tokenizer.checkControls(config);
  // The runtime reads this.
  const llvm::StringRef pair = runtime::describe(model.about, "pair");
  addAbout(model, "letters without a token",
           missingLetters(model.tokenizer, pair.rsplit('-').second));
}

/// Also lists its tensors in `config`, for `Model::stores`.
std::shared_ptr<Checkpoint> openCheckpoint(ModelFolder &folder, json &config) {
  auto checkpoint = std::make_shared<Checkpoint>(folder);
  config[storedTensorsKey] = llvm::to_vector(llvm::make_first_range(checkpoint->tensors()));
  return checkpoint;
}

void attachWeights(LoadedModel &model, ModelFolder &folder,
                   const std::shared_ptr<Checkpoint> &checkpoint, const LoadOptions &options,
                   std::string_view staleTensor = {}) {
  model.weights = bindWeights(*model.module, checkpoint, options.note, staleTensor);
  model.weightsIdentity = checkpoint->identity();
  addAbout(model, "licence", readLicence(folder));
}

std::string modelTypeOf(const json &config, const ModelFolder &folder) {
  auto type = config.find("model_type");
  if (type == config.end() || !type->is_string())
    throw Error("the config.json of {} has no model_type, such as \"t5\"", folder.name());
  return *type;
}

/// A model of a built-in family. Its weights come last, as they may take long to download.
LoadedModel loadFamily(mlir::MLIRContext &context, ModelFolder &folder, json config,
                       const LoadOptions &options) {
  LoadedModel model;
  json used;
  const Family &family = findFamily(modelTypeOf(config, folder));
  config.emplace("eos_token_id", family.endToken);
  config.emplace("decoder_start_token_id",
                 family.startToken ? json(*family.startToken)
                                   : config.value("bos_token_id", config["eos_token_id"]));
  model.module = trace(context, family.definition, config, options.overrides, &used);
  addAbout(model, "model", folder.name());
  std::optional<FolderTokenizer> tokenizer = FolderTokenizer::read(folder);
  if (!tokenizer)
    throw FolderTokenizer::absent(folder);
  describeInput(model, folder.name(), config, &*tokenizer, family.reads, options);
  attachTokenizer(model, *tokenizer, config);
  if (options.training) {
    json changes = json::object();
    for (const std::string &name : llvm::make_first_range(options.overrides))
      changes[name] = used[name];
    model.folder = trainedFamilyFolder(folder, config, changes);
    model.origin = pretrainedOrigin(modelTypeOf(config, folder)).pack();
  }

  // Only now can the definition learn which tensors are stored.
  const auto checkpoint = openCheckpoint(folder, config);
  model.module = trace(context, family.definition, config, options.overrides);
  attachWeights(model, folder, checkpoint, options,
                wasTrainedHere(config) ? "" : family.staleTensor);
  keepInF32(model, keptInF32(config));
  attachGeneration(model, folder, config, &*tokenizer, family.reads, options);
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
                       ModelFolder &folder, const LoadOptions &options) {
  const fs::path &source = definition.files().front();
  json config = folder.has("config.json") ? readConfig(folder) : json::object(), used;
  LoadedModel model;
  const auto checkpoint = openCheckpoint(folder, config);
  model.module = definition.trace(context, config, options.overrides, used);
  addAbout(model, "model", source.filename().string());
  // Without any of these, a vocab.json is the definition's own business.
  const bool hasTokenizer = llvm::any_of(
      std::array{"spiece.model", "tokenizer.model", "tokenizer.json", "tokenizer_config.json"},
      [&](const char *name) { return folder.has(name); });
  auto tokenizer = hasTokenizer ? FolderTokenizer::read(folder) : std::nullopt;
  describeInput(model, folder.name(), config, tokenizer ? &*tokenizer : nullptr, Reads::Sentences,
                options);
  if (options.training)
    model.folder =
        trainedDefinitionFolder(definition.files(), config, used, tokenizerFiles(folder));

  model.origin = pretrainedOrigin(ownModelType).pack();
  addAbout(model, "weights", folder.name());
  attachWeights(model, folder, checkpoint, options);
  keepInF32(model, keptInF32(config));
  attachGeneration(model, folder, config, tokenizer ? &*tokenizer : nullptr, Reads::Sentences,
                   options);
  if (tokenizer) {
    attachTokenizer(model, *tokenizer, config);
  } else {
    if (!model.prefix.empty())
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
  addAbout(model, "model", source.filename().string());
  describeInput(model, source, config, nullptr, Reads::Sentences, options);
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
  }

  model.weights = seedWeights(*model.module, seed);
  model.weightsIdentity = fmt::format("seed {}", seed);
  addAbout(model, "weights", model.weightsIdentity);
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

LoadedModel loadLocalFolder(mlir::MLIRContext &context, const fs::path &path,
                            const LoadOptions &options) {
  LocalFolder folder(path, options.reads);
  json config = readConfig(folder);
  if (modelTypeOf(config, folder) == ownModelType)
    return loadStored(context, *compileBrought(definitionIn(folder, config), options), folder,
                      options);
  return loadFamily(context, folder, config, options);
}

LoadedModel loadFromHub(mlir::MLIRContext &context, const std::string &id,
                        const LoadOptions &options) {
  HubFolder folder(id, HubSettings::fromEnvironment(),
                   {.revision = options.revision.value_or("main"),
                    .progress = options.progress,
                    .note = options.note,
                    .reads = options.reads});
  json config = readConfig(folder);
  if (modelTypeOf(config, folder) == ownModelType)
    throw Error("{} is defined by its own C++, and heddle runs no code that it has downloaded; if "
                "you trust that code, download the folder and name it with --trust-code",
                id);
  LoadedModel model = loadFamily(context, folder, config, options);
  addAbout(model, "revision", folder.commit());
  return model;
}

} // namespace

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

  if (!exists(status) && (isSource || !isHubId(model)))
    throw Error("cannot read '{}': {}; a model is a folder, a .cpp file or a Hub id such as "
                "google-t5/t5-small",
                model, whyNot.message());
  if (options.revision && exists(status))
    throw Error("--revision is for a model on the Hub, but {} is on this machine", model);
  if (isSource)
    return loadDefinition(context, path, options);

  if (options.seed || !options.weights.empty())
    throw Error("--weights and --seed are for a definition (a .cpp file), which {} is not", model);
  if (!exists(status))
    return loadFromHub(context, model, options);
  if (!is_directory(status))
    throw Error("{} is a file, but not a definition (.cpp); for a checkpoint, name its folder",
                model);
  return loadLocalFolder(context, path, options);
}

} // namespace heddle
