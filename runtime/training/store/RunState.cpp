#include "runtime/training/store/RunState.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace heddle::runtime {

// These names are part of the checkpoint format.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fingerprint, pairs, checksum)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Identity, tokenizer, training, validation, seed, stepTokens,
                                   shuffle)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Position, epoch, pair)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Grade, step, averaged, loss, bleu)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunState, identity, step, targetTokens, position, seconds,
                                   validatedStep, validatedTokens, snapshots, best, plateau, stalls)

namespace {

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
  // First, since it changes every corpus's tokens too.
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
  object["heldOut"] = heldOut;
  object["tuning"] = tuning;
  object["skipsHeaders"] = skipsHeaders;
  return object.dump();
}

RunState RunState::fromJson(const std::string &text) {
  const nlohmann::json object = nlohmann::json::parse(text);
  auto state = object.get<RunState>();
  state.heldOut = object.value("heldOut", state.heldOut);
  state.tuning = object.value("tuning", state.tuning);
  state.skipsHeaders = object.value("skipsHeaders", state.skipsHeaders);
  return state;
}

} // namespace heddle::runtime
