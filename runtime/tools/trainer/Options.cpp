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

void parseCooldown(const std::string &text, Recipe &recipe) {
  const auto read = []<class Number>(std::string digits, Number most) {
    if (const std::string fault = between(Number{}, most)(digits); !fault.empty())
      throw CLI::ValidationError("--cooldown", fault);
    Number value{};
    CLI::detail::lexical_cast(digits, value);
    return value;
  };
  if (text.ends_with('%'))
    recipe.cooldownShare = read(text.substr(0, text.size() - 1), 100.0) / 100;
  else
    recipe.cooldown = read(text, maxSteps);
}

/// Adds a number in a range. A `{}` in `help` stands for its default.
template <class Number>
CLI::Option *addNumber(CLI::App &app, const char *flag, Number &value,
                       std::type_identity_t<Number> low, std::type_identity_t<Number> high,
                       const char *help) {
  return app.add_option(flag, value, fmt::format(fmt::runtime(help), value))
      ->type_name(std::is_integral_v<Number> ? "N" : "X")
      ->check(between(low, high));
}

/// Adds a flag that takes one file or two, each time that it is given. An empty result ends each.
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

void addFiles(CLI::App &app, Job &job) {
  addCorpora(app, "--train", false,
             "To learn from: aligned text files, or TSV, CSV, TMX or JSON Lines; also .gz, .zst",
             [&job](Corpus corpus) { job.training = std::move(corpus); })
      ->required();
  addCorpora(app, "--valid", false, "To keep the best model, stop early, and score at the end",
             [&job](Corpus corpus) { job.validation = std::move(corpus); });
  app.add_option("--hold-out", job.holdOut,
                 "Without --valid: training pairs to use for it (a twentieth, from 10 to 500)")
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

void addLimits(CLI::App &app, Recipe &recipe) {
  app.option_defaults()->group("When to stop");
  addNumber(app, "--steps", recipe.steps, 1, maxSteps, "At this step of the run");
  addNumber(
      app, "--epochs", recipe.epochs, 1, maxSteps,
      fmt::format("After this many (if nothing else would end the run: {}, or {} steps' worth)",
                  recipe.defaultEpochs, recipe.defaultSteps)
          .c_str());
  app.add_option_function<std::string>(
         "--max-time",
         [&recipe](const std::string &text) { recipe.maxSeconds = parseDuration(text); },
         "After this long in this invocation: 90s, 10m, 2h")
      ->type_name("TIME");
  addNumber(app, "--patience", recipe.patience, 0, maxCount,
            "After this many validations without progress ({}); 0 is never");
}

void addBatches(CLI::App &app, Recipe &recipe) {
  app.option_defaults()->group("Batches");
  addNumber(app, "--batch-tokens", recipe.batchTokens, 1, maxCount,
            "Target tokens in a batch ({})");
  addNumber(app, "--accumulate", recipe.accumulate, 1, maxCount, "Batches in a step ({})");
  addNumber(app, "--chunk-tokens", recipe.chunkTokens, 1, 1 << 15,
            "Tokens computed at once, which sets the memory used ({}; on a GPU, a whole step)");
  addNumber(app, "--max-length", recipe.maxLength, 2, maxCount,
            "Drop pairs with more tokens on a side ({}, or the model's limit)");
  app.add_flag_callback(
      "--no-shuffle", [&recipe] { recipe.shuffle = false; }, "Take pairs in the files' order");
  addNumber(app, "--seed", recipe.seed, 0, INT64_MAX, "For shuffling and dropout ({})");
}

void addOptimiser(CLI::App &app, Recipe &recipe) {
  app.option_defaults()->group("Optimiser");
  CLI::Option *rate =
      addNumber(app, "--learning-rate", recipe.learningRate, 0, maxNumber, "The peak rate ({})");
  addNumber(app, "--relative-rate", recipe.learningRate, 0, maxNumber,
            "The peak rate as a share of the size of each row of weights, such as 0.003")
      ->each([&recipe](const std::string &) { recipe.relative = true; })
      ->excludes(rate);
  addNumber(app, "--warmup", recipe.warmup, 0, maxSteps,
            "Steps up to the peak, then 1/sqrt(step) ({}); 0 keeps the rate constant");
  app.add_option_function<std::string>(
         "--cooldown", [&recipe](const std::string &text) { parseCooldown(text, recipe); },
         "Bring the rate linearly to 0 over the last N of --steps, or P% of --steps or --epochs")
      ->type_name("N|P%");
  addNumber(app, "--label-smoothing", recipe.labelSmoothing, 0, 1,
            "The probability spread over all tokens ({})");
  addNumber(app, "--clip-norm", recipe.clipNorm, 0, maxNumber,
            "The largest norm of a gradient ({}); 0 is any");
  addNumber(app, "--weight-decay", recipe.weightDecay, 0, maxNumber, "As in AdamW ({})");
  app.add_option_function<std::vector<double>>(
         "--adam-betas",
         [&recipe](const std::vector<double> &betas) {
           recipe.beta1 = betas[0];
           recipe.beta2 = betas[1];
         },
         fmt::format("The decay of Adam's moments ({} {})", recipe.beta1, recipe.beta2))
      ->expected(2)
      ->allow_extra_args(false)
      ->delimiter(',')
      ->option_text("X Y")
      ->check(between(0.0, maxBeta));
}

void addRecords(CLI::App &app, Recipe &recipe) {
  app.option_defaults()->group("Records");
  addNumber(app, "--validate-every", recipe.validateEvery, 1, maxSteps,
            "Steps between validations (an epoch, or several if they are short)");
  addNumber(app, "--average", recipe.average, 1, maxCount,
            "Also try the mean of the weights at the last N validations ({})");
  addNumber(app, "--save-every", recipe.saveEvery, 1, maxSteps,
            "Steps between checkpoints (five minutes' worth); a validation saves too");
  addNumber(app, "--report-every", recipe.reportEvery, 1, maxSteps,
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

void addTrainerFlags(CLI::App &app, TrainerOptions &options) {
  Recipe &recipe = options.job.recipe;
  addFiles(app, options.job);
  addNumber(app, "--threads", options.threads, 1, maxCount,
            "Most cores to use (all that are available)");
  addLimits(app, recipe);
  addBatches(app, recipe);
  addOptimiser(app, recipe);
  addRecords(app, recipe);
  addNumber(app, "--beam-size", options.job.beamSize, 1, maxBeamSize,
            "Of the translations that are scored at the end (the model's own, or 4)");
  app.add_flag("--profile", options.profile, "At the end, report the time of each kernel");
  app.footer("Exit status: 0 done or stopped and saved, 1 failed, 2 wrong usage.");
  app.callback([&job = options.job] {
    checkColumns(job.columns);
    checkCooldown(job.recipe);
  });
}

std::variant<TrainerOptions, ExitStatus> parseTrainerOptions(const std::string &name, int argc,
                                                             const char *const *argv,
                                                             const Recipe &defaults) {
  TrainerOptions options;
  options.job.recipe = defaults;
  CLI::App app(
      "Trains a model on pairs of sentences. It is safe to stop: the same command resumes.", name);
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", "heddle " HEDDLE_VERSION, "Print the version");
  addTrainerFlags(app, options);

  if (const std::optional<ExitStatus> status = parseFlags(app, argc, argv))
    return *status;
  options.choseChunk = app.count("--chunk-tokens") > 0;
  options.choseThreads = app.count("--threads") > 0;
  // Pairs that nobody asked to hold out do not cut short a run whose length was given.
  const auto given = [&](auto... flags) { return (... || (app.count(flags) > 0)); };
  if (given("--steps", "--epochs") && !given("--valid", "--hold-out", "--patience"))
    options.job.recipe.patience = 0;
  options.threads = threadsFor(options.threads);
  return options;
}

} // namespace heddle::runtime
