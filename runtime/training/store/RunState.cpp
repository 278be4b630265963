#include "runtime/training/store/RunState.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace heddle::runtime {

// These names are part of the checkpoint format.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fingerprint, pairs, checksum)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Identity, tokenizer, training, validation, seed, stepTokens,
                                   shuffle)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Position, epoch, pair)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ValidationScore, step, averaged, loss, bleu)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recipe, asksToStopEarly, patience, batchTokens, accumulate,
                                   chunkTokens, maxLength, shuffle, seed, learningRate, relative,
                                   warmup, labelSmoothing, clipNorm, weightDecay, beta1, beta2,
                                   epsilon, saveEvery, validateEvery, reportEvery, average,
                                   defaultEpochs, defaultSteps, trainedPerValidated)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunState, identity, recipe, step, targetTokens, position,
                                   seconds, validatedStep, validatedTokens, snapshots, best,
                                   plateau, stalls)

namespace {

/// Brings a stored state up to date. Nothing else in the trainer knows of earlier formats.
void migrate(nlohmann::json &state, const Recipe &modelDefaults) {
  // Format 1 lacks these three. Its runs held no pairs out, had the defaults of a new model even if
  // the model was pretrained, and took every line of aligned files for text.
  state.emplace("heldOut", 0);
  state.emplace("tuning", false);
  state.emplace("skipsHeaders", false);
  // A setting that is not stored is that of the set of defaults with which the run began.
  nlohmann::json recipe = state.at("tuning").get<bool>() ? modelDefaults : Recipe{};
  recipe.update(state.value("recipe", nlohmann::json::object()));
  state["recipe"] = recipe;
}

std::string describeCorpus(std::string_view flag, Fingerprint before, Fingerprint now) {
  if (before.pairs == 0 || now.pairs == 0)
    return fmt::format("it was started {} {}", before.pairs == 0 ? "without" : "with", flag);
  if (before.pairs == now.pairs)
    return fmt::format("the {} corpus has other text in its {} pairs", flag, now.pairs);
  return fmt::format("the {} corpus had {} pairs within --max-length, and now has {}", flag,
                     before.pairs, now.pairs);
}

} // namespace

std::optional<std::string> describeChange(const Identity &before, const Identity &now) {
  // The tokenizer comes first, since a change in it changes every corpus's tokens too.
  if (before.tokenizer != now.tokenizer)
    return "it has another tokenizer or source prefix";
  if (before.training != now.training)
    return describeCorpus("--train", before.training, now.training);
  if (before.validation != now.validation)
    return describeCorpus("--valid", before.validation, now.validation);
  if (before.seed != now.seed)
    return fmt::format("its --seed is {}, not {}", before.seed, now.seed);
  if (before.stepTokens != now.stepTokens)
    return fmt::format("its --batch-tokens times --accumulate is {}, not {}", before.stepTokens,
                       now.stepTokens);
  if (before.shuffle != now.shuffle)
    return fmt::format("it was started {} --no-shuffle", before.shuffle ? "without" : "with");
  return std::nullopt;
}

std::string RunState::toJson() const {
  nlohmann::json object = *this;
  // The format has these three settings beside the recipe, and not inside it.
  object["heldOut"] = recipe.holdOut.value_or(0);
  object["tuning"] = recipe.tuning;
  object["skipsHeaders"] = recipe.skipsHeaders;
  return object.dump();
}

RunState RunState::fromJson(const std::string &text, const Recipe &modelDefaults) {
  nlohmann::json object = nlohmann::json::parse(text);
  migrate(object, modelDefaults);
  auto state = object.get<RunState>();
  state.recipe.holdOut = object.at("heldOut").get<std::int64_t>();
  object.at("tuning").get_to(state.recipe.tuning);
  object.at("skipsHeaders").get_to(state.recipe.skipsHeaders);
  return state;
}

} // namespace heddle::runtime
