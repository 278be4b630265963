#include "frontend/load/Generation.h"

#include "frontend/checkpoint/Config.h"
#include "runtime/search/Search.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <limits>

namespace heddle {
namespace {

using nlohmann::json;

/// The values of one file, checked as they are asked for. Null is as good as absent.
class GenerationReader {
public:
  GenerationReader(const std::filesystem::path &path, int64_t vocabulary)
      : name(path.string()), settings(readJsonObject(path)), vocabulary(vocabulary) {}

  int64_t count(const char *key) const {
    const json value = find(key, 0);
    if (!isWhole(value, std::numeric_limits<int32_t>::max()))
      reject(key, value, "a whole number that is not negative");
    return value;
  }

  /// Or 0.
  int64_t beamSize(const char *key) const {
    const json value = find(key, nullptr);
    if (value.is_null())
      return 0;
    if (!isWhole(value, runtime::maxBeamSize + 1) || value == 0)
      reject(key, value, fmt::format("a whole number from 1 to {}", runtime::maxBeamSize));
    return value;
  }

  /// Or 1.
  double penalty(const char *key, float least, float most) const {
    const json value = find(key, 1);
    if (!value.is_number() || value < least || value > most)
      reject(key, value, fmt::format("a number from {} to {}", least, most));
    return value;
  }

  /// What the value means by `meanings`, or else `absent`.
  int64_t choice(const char *key, const std::vector<std::pair<json, int64_t>> &meanings,
                 int64_t absent) const {
    const json value = find(key, nullptr);
    if (value.is_null())
      return absent;
    std::vector<std::string> known;
    for (const auto &[stated, meaning] : meanings) {
      if (value == stated)
        return meaning;
      known.push_back(stated.dump());
    }
    reject(key, value, fmt::format("one of {}", fmt::join(known, ", ")));
  }

  /// Or -1.
  int64_t token(const char *key) const {
    const json value = find(key, nullptr);
    if (value.is_null())
      return -1;
    return tokenIn(key, value.is_array() && value.size() == 1 ? value.front() : value);
  }

  std::vector<int64_t> tokens(const char *key) const { return tokensIn(key, list(key)); }

  std::vector<std::vector<int64_t>> sequences(const char *key) const {
    std::vector<std::vector<int64_t>> all;
    for (const json &sequence : list(key)) {
      if (!sequence.is_array() || sequence.empty())
        reject(key, sequence, "a list of one or more token ids");
      all.push_back(tokensIn(key, sequence));
    }
    return all;
  }

  [[nodiscard]] bool changes(const char *key, const json &neutral) const {
    return find(key, neutral) != neutral;
  }

private:
  static bool isWhole(const json &value, int64_t limit) {
    return value.is_number() && value >= 0 && value < limit && value == value.get<int64_t>();
  }

  json find(const char *key, const json &fallback) const {
    const auto entry = settings.find(key);
    return entry == settings.end() || entry->is_null() ? fallback : *entry;
  }

  json list(const char *key) const {
    json value = find(key, json::array());
    if (!value.is_array())
      reject(key, value, "a list");
    return value;
  }

  int64_t tokenIn(const char *key, const json &value) const {
    if (!isWhole(value, vocabulary))
      reject(key, value, fmt::format("a token id from 0 to {}", vocabulary - 1));
    return value;
  }

  std::vector<int64_t> tokensIn(const char *key, const json &values) const {
    std::vector<int64_t> ids;
    for (const json &value : values)
      ids.push_back(tokenIn(key, value));
    return ids;
  }

  [[noreturn]] void reject(const char *key, const json &value, std::string_view wanted) const {
    throw Error("{}: {} has {:.60}, where it needs {}", name, key, value.dump(), wanted);
  }

  std::string name;
  json settings;
  int64_t vocabulary;
};

runtime::Sequence bannedSequences(const GenerationReader &reader, int64_t endToken,
                                  const runtime::Sequence &stopTokens) {
  runtime::Sequence banned;
  for (const std::vector<int64_t> &sequence : reader.sequences("bad_words_ids")) {
    // transformers passes over a ban on a stop token, as nothing could then end.
    if (sequence.size() == 1 &&
        (sequence.front() == endToken || llvm::is_contained(stopTokens, sequence.front())))
      continue;
    banned.insert(banned.end(), sequence.begin(), sequence.end());
    banned.push_back(runtime::noToken);
  }
  for (const int64_t token : reader.tokens("suppress_tokens"))
    banned.insert(banned.end(), {static_cast<runtime::Token>(token), runtime::noToken});
  return banned;
}

} // namespace

GenerationConfig readGeneration(ModelFolder &folder, const ModelInfo &model,
                                const runtime::Sequence &stopTokens) {
  GenerationConfig config{.file = folder.has("generation_config.json") ? "generation_config.json"
                                                                       : "config.json"};
  if (!folder.has(config.file))
    return config;
  const GenerationReader reader(folder.require(config.file), model.targetVocabulary);
  heddle_generation &rules = config.rules;
  rules.first_token = reader.token("forced_bos_token_id");
  rules.last_token = reader.token("forced_eos_token_id");
  rules.min_length = reader.count("min_length");
  rules.max_length = reader.count("max_length");
  rules.min_new_tokens = reader.count("min_new_tokens");
  rules.max_new_tokens = reader.count("max_new_tokens");
  rules.no_repeat_ngram = reader.count("no_repeat_ngram_size");
  rules.repetition_penalty =
      reader.penalty("repetition_penalty", runtime::minFactor, runtime::maxFactor);
  rules.beam_size = reader.beamSize("num_beams");
  rules.length_penalty =
      reader.penalty("length_penalty", -runtime::maxLengthPenalty, runtime::maxLengthPenalty);
  rules.stopping = reader.choice(
      "early_stopping",
      {{true, HEDDLE_STOP_AT_ONCE}, {false, HEDDLE_STOP_AT_WORST}, {"never", HEDDLE_STOP_AT_BOUND}},
      HEDDLE_STOP_AT_BEST);
  // A minimum that the makers set is applied as transformers applied it for them.
  const bool hasMinimum = rules.min_length > 1 || rules.min_new_tokens > 0;
  rules.renormalizing = reader.choice(
      "renormalize_logits", {{true, HEDDLE_RENORMALIZE_ALL}, {false, HEDDLE_RENORMALIZE_NOTHING}},
      hasMinimum ? HEDDLE_RENORMALIZE_NOTHING : HEDDLE_RENORMALIZE_EARLY_END);
  config.banned = bannedSequences(reader, model.endToken, stopTokens);

  const std::initializer_list<std::pair<const char *, json>> others = {
      {"begin_suppress_tokens", json::array()},
      {"do_sample", false},
      {"encoder_no_repeat_ngram_size", 0},
      {"encoder_repetition_penalty", 1},
      {"exponential_decay_length_penalty", nullptr},
      {"force_words_ids", json::array()},
      {"forced_decoder_ids", json::array()},
      {"num_beam_groups", 1},
      {"penalty_alpha", 0},
      {"sequence_bias", json::array()}};
  for (const auto &[key, neutral] : others)
    if (reader.changes(key, neutral))
      config.unsupported.emplace_back(key);
  return config;
}

void suitToPrompt(GenerationConfig &config, const runtime::Task &task) {
  if (config.rules.beam_size == 0)
    config.rules.beam_size = task.generation.beam_size;
  if (!task.translates)
    return;
  // These lengths count the frame, and so say nothing of a translation.
  config.rules.min_length = config.rules.max_length = 0;
  // Sampling makes chat lively, and nobody misses it in a translation.
  std::erase(config.unsupported, "do_sample");
}

} // namespace heddle
