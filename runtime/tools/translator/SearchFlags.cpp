#include "runtime/tools/translator/SearchFlags.h"

#include "runtime/tools/Flags.h"

#include <charconv>
#include <sstream>

namespace heddle::runtime {
namespace {

constexpr int mostTokens = 1 << 20;

/// Unlike CLI11, this wraps no negative number around, and reads none as octal.
template <class Integer>
Integer parseInteger(const std::string &flag, std::string_view text, std::string_view expected) {
  Integer value = 0;
  const char *end = std::to_address(text.end());
  const auto parsed = std::from_chars(std::to_address(text.begin()), end, value);
  if (parsed.ec != std::errc() || parsed.ptr != end)
    throw CLI::ValidationError(flag, fmt::format("'{}' is not {}", text, expected));
  return value;
}

/// A flag that calls `take` each time that it is given.
CLI::Option *addEach(CLI::App &app, const std::string &name, const std::string &help,
                     const std::function<void(const std::string &)> &take) {
  return app.add_option_function<std::string>(name, take, help)->trigger_on_parse();
}

void addForced(CLI::App &app, const std::string &name, std::optional<Token> &token,
               const std::string &help) {
  addEach(app, name, help, [name, &token](const std::string &text) {
    token = text == "none" ? noToken : parseInteger<Token>(name, text, "a token id, or none");
  })->type_name("ID|none");
}

void addBans(CLI::App &app, TranslatorOptions &options) {
  SearchOptions &search = options.translate.search;
  addEach(app, "--ban", "Never write the tokens of this text; may be repeated",
          [&](const std::string &text) { options.bannedTexts.push_back(text); })
      ->type_name("TEXT");
  addEach(app, "--ban-ids", "The same for token ids, with spaces between them",
          [&](const std::string &text) {
            Sequence &ids = search.banned.emplace_back();
            std::istringstream words(text);
            for (std::string word; words >> word;)
              ids.push_back(parseInteger<Token>("--ban-ids", word, "a token id"));
          })
      ->type_name("IDS");
  app.add_flag_callback(
      "--no-model-bans", [&] { search.keepsModelBans = false; },
      "Allow the tokens that the model's own settings ban");
}

void addRules(CLI::App &app, TranslatorOptions &options) {
  SearchOptions &search = options.translate.search;
  app.add_option("--target-prefix", options.targetPrefix,
                 "Begin each line's output with this text; implies --raw")
      ->type_name("TEXT");
  app.add_option("--min-length", search.minLength, "Fewest output tokens before the end")
      ->type_name("N")
      ->check(between(0, mostTokens));
  app.add_option("--no-repeat-ngram", search.noRepeatNgram,
                 "Never write the same N tokens twice; 0 allows it")
      ->type_name("N")
      ->check(between(0, mostTokens));
  app.add_option("--repetition-penalty", search.repetitionPenalty,
                 "Above 1, makes tokens that were written less likely")
      ->type_name("X")
      ->check(between(minFactor, maxFactor));
  addForced(app, "--first-token", search.firstToken, "Force the first token");
  addForced(app, "--last-token", search.lastToken, "Force the token that reaches the length limit");
  addBans(app, options);
}

void addSampling(CLI::App &app, TranslateOptions &options) {
  const auto sampling = [&]() -> Sampling & {
    std::optional<Sampling> &settings = options.search.sampling;
    return settings ? *settings : settings.emplace();
  };
  app.add_flag_callback(
      "--sample", [=] { sampling(); }, "Draw each token at random; the next three imply it");
  app.add_option_function<float>(
         "--temperature", [=](float x) { sampling().temperature = x; }, "Divides the logits (1)")
      ->type_name("X")
      ->check(between(minFactor, maxFactor));
  app.add_option_function<int>(
         "--top-k", [=](int n) { sampling().topK = n; }, "Draw from the N likeliest tokens (all)")
      ->type_name("N")
      ->check(between(0, mostTokens));
  app.add_option_function<float>(
         "--top-p", [=](float x) { sampling().topP = x; },
         "Draw from the fewest tokens that have this share of the probability (1)")
      ->type_name("X")
      ->check(between(1e-6F, 1.0F));
  addEach(app, "--seed,--sampling-seed", "The same seed draws the same tokens (0)",
          [&](const std::string &text) {
            options.seed =
                parseInteger<std::uint64_t>("--seed", text, "an integer from 0 to 2^64-1");
          })
      ->type_name("N");
}

} // namespace

void addSearchFlags(CLI::App &app, TranslatorOptions &options) {
  const std::string usualGroup = app.option_defaults()->get_group();
  app.option_defaults()->group("What may be written (by default, as the model's settings say)");
  addRules(app, options);
  app.option_defaults()->group("Sampling");
  addSampling(app, options.translate);
  app.option_defaults()->group(usualGroup);
}

} // namespace heddle::runtime
