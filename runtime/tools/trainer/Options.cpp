#include "runtime/tools/trainer/Options.h"

#include "runtime/search/Search.h"
#include "runtime/tools/Flags.h"

#include <charconv>
#include <cmath>
#include <map>

namespace heddle::runtime {
namespace {

constexpr int maxCount = 1 << 24;
constexpr std::int64_t maxSteps = 999'999'999;
constexpr double maxNumber = 1e38, maxBeta = 0.999999;

double parseDuration(const std::string &text) {
  const std::map<std::string, double> units{{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}};
  double count = 0;
  const char *end = text.data() + text.size();
  const auto unit = units.find({std::from_chars(text.data(), end, count).ptr, end});
  if (unit == units.end() || !std::isfinite(count) || count <= 0)
    throw CLI::ValidationError("--max-time",
                               fmt::format("'{}' is not a time such as 90s, 10m or 2h", text));
  return count * unit->second;
}

template <class Number>
Number parseCooldown(std::string digits, Number most) {
  if (const std::string fault = between(Number{}, most)(digits); !fault.empty())
    throw CLI::ValidationError("--cooldown", fault);
  Number value{};
  CLI::detail::lexical_cast(digits, value);
  return value;
}

/// Defines the flags that change the recipe.
struct RecipeFlags {
  /// Adds a flag whose value `change` puts into the recipe, once the defaults are known.
  template <class Value, class Change>
  CLI::Option *add(const char *flag, const std::string &help, Change change) const {
    const auto record = [&changes = options.recipeChanges, change](const Value &value) {
      changes.emplace_back([change, value](Recipe &recipe) { change(recipe, value); });
    };
    return app.add_option_function<Value>(flag, record, help);
  }

  /// Adds a flag that sets `field` to a number in a range, and then calls `also` if it is given. A
  /// `{}` in `help` stands for the default.
  template <class Number>
  CLI::Option *addNumber(const char *flag, Number Recipe::*field, std::type_identity_t<Number> low,
                         std::type_identity_t<Number> high, const std::string &help,
                         void (*also)(Recipe &) = nullptr) const {
    const auto change = [field, also](Recipe &recipe, Number value) {
      recipe.*field = value;
      if (also != nullptr)
        also(recipe);
    };
    return add<Number>(flag, fmt::format(fmt::runtime(help), defaults.*field), change)
        ->type_name(std::is_integral_v<Number> ? "N" : "X")
        ->check(between(low, high));
  }

  CLI::App &app;
  TrainerOptions &options;
  const Recipe &defaults;
};

/// Adds a flag that takes one file or two. CLI11 gathers the files of all its occurrences in one
/// list, with an empty string after those of each.
CLI::Option *addCorpora(CLI::App &app, const char *flag, bool repeats, const char *help,
                        const std::function<void(Corpus)> &use) {
  const auto read = [=](const CLI::results_t &files) {
    for (auto first = files.begin(); first != files.end();) {
      const auto end = std::find(first, files.end(), "");
      if (end == first)
        throw CLI::ValidationError(flag, "a file's name is empty");
      if (!repeats && first != files.begin())
        throw CLI::ValidationError(flag, "it takes one corpus; join the files");
      use({.source = *first, .target = end - first > 1 ? first[1] : ""});
      first = end == files.end() ? end : end + 1;
    }
    return true;
  };
  CLI::Option *option = app.add_option(flag, CLI::callback_t(read), help);
  option->type_size(1, 2)->expected(1, -1)->allow_extra_args(false)->inject_separator();
  return option->option_text("SRC TGT | FILE");
}

void addFiles(const RecipeFlags &flags) {
  CLI::App &app = flags.app;
  Job &job = flags.options.job;
  addCorpora(app, "--train", false,
             "To learn from: aligned text files, or TSV, CSV, TMX or JSON Lines; also .gz, .zst",
             [&job](Corpus corpus) { job.training = std::move(corpus); })
      ->required();
  addCorpora(app, "--valid", false, "To keep the best model, stop early, and score at the end",
             [&job](Corpus corpus) { job.validation = std::move(corpus); });
  flags
      .add<std::int64_t>(
          "--hold-out",
          "Without --valid: training pairs to use for it (a twentieth, from 10 to 500)",
          [](Recipe &recipe, std::int64_t pairs) { recipe.holdOut = pairs; })
      ->type_name("N")
      ->check(between(0, maxCount))
      ->excludes("--valid");
  addCorpora(app, "--test", true, "Only to score at the end; may be repeated",
             [&job](Corpus corpus) { job.tests.push_back(std::move(corpus)); });
  app.add_option("--columns", job.columns,
                 "The source and the target in a file with both: names, or numbers from 1")
      ->expected(2)
      ->allow_extra_args(false)
      ->option_text("A B");
  app.add_option_function<std::string>(
         "-o,--output", [&job](const std::string &folder) { job.output = folder; },
         "The model folder; a run that is already there is continued")
      ->option_text("DIR")
      ->required();
}

void addLimits(const RecipeFlags &flags) {
  flags.app.option_defaults()->group("When to stop");
  flags.addNumber("--steps", &Recipe::steps, 1, maxSteps, "At this step of the run");
  flags.addNumber(
      "--epochs", &Recipe::epochs, 1, maxSteps,
      fmt::format("After this many (if nothing else would end the run: {}, or {} steps' worth)",
                  flags.defaults.defaultEpochs, flags.defaults.defaultSteps));
  flags
      .add<std::string>(
          "--max-time", "After this long in this invocation: 90s, 10m, 2h",
          [](Recipe &recipe, const std::string &text) { recipe.maxSeconds = parseDuration(text); })
      ->type_name("TIME");
  flags.addNumber("--patience", &Recipe::patience, 0, maxCount,
                  "After this many validations without progress ({}); 0 is never");
}

void addBatches(const RecipeFlags &flags) {
  flags.app.option_defaults()->group("Batches");
  flags.addNumber("--batch-tokens", &Recipe::batchTokens, 1, maxCount,
                  "Target tokens in a batch ({})");
  flags.addNumber("--accumulate", &Recipe::accumulate, 1, maxCount, "Batches in a step ({})");
  flags.addNumber(
      "--chunk-tokens", &Recipe::chunkTokens, 1, 1 << 15,
      "Tokens computed at once, which sets the memory used ({}; on a GPU, a whole step)",
      [](Recipe &recipe) { recipe.wholeStepChunks = false; });
  flags.addNumber("--max-length", &Recipe::maxLength, 2, maxCount,
                  "Drop pairs with more tokens on a side ({}, or the model's limit)");
  flags.app.add_flag_callback(
      "--no-shuffle",
      [&changes = flags.options.recipeChanges] {
        changes.emplace_back([](Recipe &recipe) { recipe.shuffle = false; });
      },
      "Take pairs in the files' order");
  flags.addNumber("--seed", &Recipe::seed, 0, INT64_MAX, "For shuffling and dropout ({})");
}

void setCooldown(Recipe &recipe, const std::string &text) {
  if (text.ends_with('%'))
    recipe.cooldownShare = parseCooldown(text.substr(0, text.size() - 1), 100.0) / 100;
  else
    recipe.cooldown = parseCooldown(text, maxSteps);
}

void setBetas(Recipe &recipe, const std::vector<double> &betas) {
  recipe.beta1 = betas[0];
  recipe.beta2 = betas[1];
}

void addOptimiser(const RecipeFlags &flags) {
  flags.app.option_defaults()->group("Optimiser");
  flags.addNumber("--learning-rate", &Recipe::learningRate, 0, maxNumber, "The peak rate ({})",
                  [](Recipe &recipe) { recipe.relative = false; });
  flags
      .addNumber("--relative-rate", &Recipe::learningRate, 0, maxNumber,
                 "The peak rate as a share of the size of each row of weights, such as 0.003",
                 [](Recipe &recipe) { recipe.relative = true; })
      ->excludes("--learning-rate");
  flags.addNumber("--warmup", &Recipe::warmup, 0, maxSteps,
                  "Steps up to the peak, then 1/sqrt(step) ({}); 0 keeps the rate constant");
  flags
      .add<std::string>(
          "--cooldown",
          "Bring the rate linearly to 0 over the last N of --steps, or P% of --steps or --epochs",
          setCooldown)
      ->type_name("N|P%");
  flags.addNumber("--label-smoothing", &Recipe::labelSmoothing, 0, 1,
                  "The probability spread over all tokens ({})");
  flags.addNumber("--clip-norm", &Recipe::clipNorm, 0, maxNumber,
                  "The largest norm of a gradient ({}); 0 is any");
  flags.addNumber("--weight-decay", &Recipe::weightDecay, 0, maxNumber, "As in AdamW ({})");
  flags
      .add<std::vector<double>>("--adam-betas",
                                fmt::format("The decay of Adam's moments ({} {})",
                                            flags.defaults.beta1, flags.defaults.beta2),
                                setBetas)
      ->expected(2)
      ->allow_extra_args(false)
      ->delimiter(',')
      ->option_text("X Y")
      ->check(between(0.0, maxBeta));
}

void addRecords(const RecipeFlags &flags) {
  flags.app.option_defaults()->group("Records");
  flags.addNumber("--validate-every", &Recipe::validateEvery, 1, maxSteps,
                  "Steps between validations (an epoch, or several if they are short)");
  flags.addNumber("--average", &Recipe::average, 1, maxCount,
                  "Also try the mean of the weights at the last N validations ({})");
  flags.addNumber("--save-every", &Recipe::saveEvery, 1, maxSteps,
                  "Steps between checkpoints (five minutes' worth); a validation saves too");
  flags.addNumber("--report-every", &Recipe::reportEvery, 1, maxSteps,
                  "Steps between lines of log.jsonl ({})");
}

void checkColumns(const std::vector<std::string> &columns) {
  if (!columns.empty() && columns.front() == columns.back())
    throw CLI::ValidationError("--columns", "the source and the target must differ");
}

void checkCooldown(const Recipe &recipe) {
  if (recipe.cooldown > recipe.steps)
    throw CLI::ValidationError(
        "--cooldown", fmt::format("needs --steps {} or more, to count back from", recipe.cooldown));
  if (recipe.cooldownShare > 0 && recipe.steps == 0 && recipe.epochs == 0)
    throw CLI::ValidationError("--cooldown", "needs --steps or --epochs, to count back from");
}

} // namespace

Recipe TrainerOptions::recipeFrom(Recipe defaults) const {
  for (const auto &change : recipeChanges)
    change(defaults);
  return defaults;
}

void addTrainerFlags(CLI::App &app, TrainerOptions &options, const Recipe &defaults) {
  const RecipeFlags flags{app, options, defaults};
  addFiles(flags);
  app.add_option("--threads", options.threads, "Most cores to use (all that are available)")
      ->type_name("N")
      ->check(between(1, maxCount));
  addLimits(flags);
  addBatches(flags);
  addOptimiser(flags);
  addRecords(flags);
  app.add_option("--beam-size", options.job.beamSize,
                 "Of the translations that are scored at the end (the model's own, or 4)")
      ->type_name("N")
      ->check(between(1, maxBeamSize));
  app.add_flag("--profile", options.profile, "At the end, report the time of each kernel");
  app.footer(
      "A resumed run keeps its settings, apart from its limits, unless a flag changes them.\n"
      "Exit status: 0 done or stopped and saved, 1 failed, 2 wrong usage.");
  app.callback([&app, &options] {
    // Pairs that nobody asked to hold out do not cut short a run whose length was given.
    const auto given = [&](auto... names) { return (... || (app.count(names) > 0)); };
    const bool asks = given("--hold-out", "--patience");
    const bool isImplied = !given("--steps", "--epochs") || given("--valid");
    options.recipeChanges.emplace_back([=](Recipe &recipe) {
      recipe.asksToStopEarly = recipe.asksToStopEarly || asks;
      recipe.mayStopEarly = recipe.asksToStopEarly || isImplied;
    });
    checkColumns(options.job.columns);
    // This also parses the values of --max-time and --cooldown, and so reports a wrong one now.
    checkCooldown(options.recipeFrom({}));
  });
}

std::vector<std::string> trainerArguments(const CLI::App &parsed) {
  CLI::App trainer;
  trainer.set_help_flag();
  TrainerOptions unused;
  addTrainerFlags(trainer, unused);

  std::vector<std::string> arguments;
  for (const CLI::Option *own : trainer.get_options()) {
    const std::string name = own->get_name();
    const CLI::Option &flag = *parsed.get_option(name);
    if (flag.empty())
      continue;
    arguments.push_back(name);
    if (flag.get_items_expected_max() == 0)
      continue;
    // An empty result ends the files of one corpus, so the flag comes again if any more follow.
    for (const std::string &result : flag.results())
      if (!result.empty() || &result != &flag.results().back())
        arguments.push_back(result.empty() ? name : result);
  }
  return arguments;
}

std::variant<TrainerOptions, ExitStatus> parseTrainerOptions(const std::string &name, int argc,
                                                             const char *const *argv,
                                                             const Recipe &defaults) {
  TrainerOptions options;
  CLI::App app(
      "Trains a model on pairs of sentences. It is safe to stop: the same command resumes.", name);
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", "heddle " HEDDLE_VERSION, "Print the version");
  addTrainerFlags(app, options, defaults);

  if (const std::optional<ExitStatus> status = parseFlags(app, argc, argv))
    return *status;
  return options;
}

} // namespace heddle::runtime
