#include "frontend/load/Peft.h"

#include "frontend/checkpoint/Config.h"
#include "frontend/load/TrainedFolder.h"
#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"
#include "runtime/training/store/FolderLayout.h"

#include <llvm/ADT/StringSwitch.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace heddle {
namespace {

using nlohmann::json;

constexpr std::string_view peftPrefix = "base_model.model.";
/// In the order of `PeftTensor::Kind`.
constexpr std::array<std::string_view, 5> peftSuffixes = {
    ".lora_A.weight", ".lora_B.weight", ".lora_embedding_A", ".lora_embedding_B", ""};

/// The settings that make an adapter more than a sum of its base and a product, with their names.
constexpr std::pair<const char *, const char *> unsupportedVariants[] = {
    {"use_dora", "DoRA"},
    {"use_qalora", "QA-LoRA"},
    {"use_bdlora", "block-diagonal LoRA"},
    {"alora_invocation_tokens", "activated LoRA"},
    {"arrow_config", "routing among adapters"},
    {"kasa_config", "KaSA"},
    {"layer_replication", "replicated layers"},
    {"lora_bias", "a bias in LoRA's second factor"},
    {"target_parameters", "LoRA on bare parameters"},
    {"trainable_token_indices", "trained tokens"}};

/// The settings that are read, that only matter in training, or that the tensors themselves show.
constexpr std::string_view understoodSettings[] = {"alpha_pattern",
                                                   "auto_mapping",
                                                   "base_model_name_or_path",
                                                   "bias",
                                                   "ensure_weight_tying",
                                                   "eva_config",
                                                   "exclude_modules",
                                                   "fan_in_fan_out",
                                                   "inference_mode",
                                                   "init_lora_weights",
                                                   "layers_pattern",
                                                   "layers_to_transform",
                                                   "lora_alpha",
                                                   "lora_dropout",
                                                   "megatron_config",
                                                   "megatron_core",
                                                   "modules_to_save",
                                                   "peft_type",
                                                   "peft_version",
                                                   "qalora_group_size",
                                                   "r",
                                                   "rank_pattern",
                                                   "revision",
                                                   "target_modules",
                                                   "task_type",
                                                   "use_rslora"};

/// The other initialisations, such as PiSSA's, move a part of the base's weights into the adapter.
constexpr std::string_view initialisationsThatKeepTheBase[] = {"eva", "gaussian", "mica", "nora",
                                                               "orthogonal"};

bool isInUse(const json &setting) { return setting != false && !setting.empty(); }

void checkMergeable(const json &config, const std::string &adapter) {
  if (const json type = config.value("peft_type", json()); type != "LORA")
    throw Error("{} has the peft_type {:.60}, but heddle merges only \"LORA\"", adapter,
                type.dump());
  for (const auto &[key, variant] : unsupportedVariants)
    if (isInUse(config.value(key, json())))
      throw Error("{} sets {}, but heddle does not support {}; if peft's merge_and_unload can "
                  "merge it, build the model that this gives",
                  adapter, key, variant);
  if (const json start = config.value("init_lora_weights", json());
      start.is_string() &&
      !llvm::is_contained(initialisationsThatKeepTheBase, start.get<std::string>()))
    throw Error("{} has init_lora_weights {:.60}, and so fits only a base whose weights were "
                "changed to match; have peft convert it to a plain LoRA, or merge it",
                adapter, start.dump());
}

/// Reads settings with errors that name them. One that is null is absent.
struct PeftSettings {
  template <class Value>
  void read(const char *key, Value &value, const char *expected) const {
    const json setting = config.value(key, json());
    try {
      if (!setting.is_null())
        setting.get_to(value);
    } catch (const json::exception &) {
      throw Error("{}: {} in {} is {:.60}, but must be {}", adapter, key, peftConfigName,
                  setting.dump(), expected);
    }
  }

  [[nodiscard]] PeftConfig::Patterns patterns(const char *key) const {
    std::map<std::string, double> values;
    read(key, values, "an object of numbers");
    return {values.begin(), values.end()};
  }

  const json &config;
  const std::string &adapter;
};

double valueForModule(const std::string &module, const PeftConfig::Patterns &patterns,
                      double otherwise) {
  for (const auto &[pattern, value] : patterns) {
    try {
      const runtime::Regex ending(runtime::decodeUtf8(fmt::format(R"((.*\.)?({})$)", pattern)));
      if (ending.matchAt(runtime::decodeUtf8(module)))
        return value;
    } catch (const Error &error) {
      throw Error("the pattern '{}' in {} is not valid: {}", pattern, peftConfigName, error.what());
    }
  }
  return otherwise;
}

} // namespace

PeftConfig PeftConfig::read(ModelFolder &folder,
                            const std::function<void(std::string_view)> &note) {
  const json stored = readJsonObject(folder.require(peftConfigName));
  checkMergeable(stored, folder.name());
  for (const auto &setting : stored.items())
    if (isInUse(setting.value()) && !llvm::is_contained(understoodSettings, setting.key()))
      note(fmt::format("{} sets {}, which heddle does not know, and ignores", folder.name(),
                       setting.key()));

  const PeftSettings settings{stored, folder.name()};
  PeftConfig config{.rankPatterns = settings.patterns("rank_pattern"),
                    .alphaPatterns = settings.patterns("alpha_pattern")};
  settings.read("base_model_name_or_path", config.base, "a string");
  settings.read("revision", config.revision, "a string");
  settings.read("r", config.rank, "a number");
  settings.read("lora_alpha", config.alpha, "a number");
  settings.read("use_rslora", config.rankStabilized, "true or false");
  settings.read("modules_to_save", config.savedModules, "a list of strings");
  return config;
}

std::string PeftConfig::write() const {
  const json config = {{"peft_type", "LORA"},
                       {"task_type", hasSource ? "SEQ_2_SEQ_LM" : "CAUSAL_LM"},
                       {"base_model_name_or_path", base},
                       {"revision", revision.empty() ? json() : json(revision)},
                       {"r", rank},
                       {"lora_alpha", std::llround(alpha)},
                       {"lora_dropout", 0.0},
                       {"bias", "none"},
                       {"fan_in_fan_out", transposed},
                       {"target_modules", targetModules},
                       {"inference_mode", true}};
  // A folder's name need not be UTF-8.
  return config.dump(2, ' ', false, json::error_handler_t::replace) + "\n";
}

int64_t PeftConfig::rankOf(const std::string &module) const {
  return std::llround(valueForModule(module, rankPatterns, static_cast<double>(rank)));
}

double PeftConfig::scaleOf(const std::string &module) const {
  const auto own = static_cast<double>(rankOf(module));
  return valueForModule(module, alphaPatterns, alpha) / (rankStabilized ? std::sqrt(own) : own);
}

PeftTensor PeftTensor::parse(std::string_view name) {
  llvm::StringRef rest = name;
  rest.consume_front(peftPrefix);
  const auto *suffix = llvm::find_if(peftSuffixes, [&](auto end) { return rest.ends_with(end); });
  PeftTensor tensor{static_cast<Kind>(suffix - peftSuffixes.begin()),
                    rest.drop_back(suffix->size()).str()};
  // peft wraps a module that has factors, and calls the original its base layer.
  constexpr std::string_view wrapped = ".base_layer.";
  if (const size_t place = tensor.subject.find(wrapped); place != std::string::npos)
    tensor.subject.replace(place, wrapped.size(), ".");
  return tensor;
}

std::string PeftTensor::name() const {
  return fmt::format("{}{}{}", peftPrefix, subject, peftSuffixes.at(static_cast<size_t>(kind)));
}

std::string_view withoutWrappers(std::string_view name) {
  for (const std::string_view wrapper : {"model.", "transformer.", "language_model."})
    if (name.starts_with(wrapper))
      return withoutWrappers(name.substr(wrapper.size()));
  return name;
}

std::string moduleOf(std::string_view weight, std::string_view modelType) {
  llvm::StringRef layer = weight;
  layer.consume_back(".weight");
  if (modelType == ownModelType)
    return layer.str();
  const char *wrappers = llvm::StringSwitch<const char *>(modelType)
                             .Cases({"t5", "mt5"}, "")
                             .Case("gpt2", "transformer.")
                             .Case("gemma3", "model.language_model.")
                             .Default("model.");
  return fmt::format("{}{}", wrappers, withoutWrappers(layer));
}

} // namespace heddle
