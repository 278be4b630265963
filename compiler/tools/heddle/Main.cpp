// The command line of `heddle`.
#include "compiler/target/Platform.h"
#include "compiler/tools/heddle/Commands.h"
#include "runtime/support/Process.h"
#include "runtime/tools/Flags.h"
#include "runtime/tools/trainer/Options.h"
#include "runtime/tools/translator/Options.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <charconv>
#include <csignal>

namespace heddle {
namespace {

enum ExitStatus : std::uint8_t { Done = 0, Failed = 1, WrongUsage = 2 };

std::map<std::string, std::string> parseSettings(const std::vector<std::string> &settings) {
  std::map<std::string, std::string> values;
  for (const std::string &setting : settings) {
    size_t equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw CLI::ValidationError("--set", fmt::format("'{}' is not NAME=VALUE", setting));
    values[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  return values;
}

/// CLI11 would wrap a negative number around, and read 010 as octal.
uint64_t parseSeed(std::string_view text) {
  uint64_t seed = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), seed);
  if (error != std::errc() || end != text.end())
    throw CLI::ValidationError("--seed",
                               fmt::format("'{}' is not an integer from 0 to 2^64-1", text));
  return seed;
}

void addChoice(CLI::App &command, const std::string &name, std::string &value,
               const std::vector<std::string> &choices, const std::string &help) {
  command.add_option(name, value, help)
      ->check(CLI::IsMember(choices))
      ->option_text(fmt::format("{}", fmt::join(choices, "|")));
}

void addBuildFlags(CLI::App &command, BuildFlags &flags) {
  command
      .add_option("MODEL", flags.model,
                  "A Hub id, a model or adapter folder, or a definition (.cpp)")
      ->required()
      ->option_text(" ");
  command
      .add_option("--pair", flags.pair,
                  "The languages: en-de, en-de,en-fr or all; the first is the default")
      ->option_text("FROM-TO,...");
  command
      .add_option_function<std::string>(
          "--prompt", [&](const std::string &text) { flags.prompt = text; },
          "For a language model: its whole input, with {text}, {source} and {target}")
      ->option_text("TEXT");
  addChoice(command, "--precision", flags.precision, {"int8", "int4", "f32"},
            "Of the weights; int8 by default");
  command
      .add_option("--keep-f32", flags.keptInF32,
                  "Leaves a weight, or all in a scope, unquantised; may be repeated")
      ->allow_extra_args(false)
      ->option_text("NAME");
  addChoice(
      command, "--target", flags.target, targetNames(),
      "Linux on every x86-64 CPU (the default) or only on ones like this, or another platform");
  addChoice(command, "--device", flags.device, {"cpu", "cuda", "opencl"}, "What the model runs on");
  command
      .add_option_function<std::vector<std::string>>(
          "--set", [&](const auto &settings) { flags.overrides = parseSettings(settings); },
          "Sets one of the model's options; may be repeated")
      ->allow_extra_args(false)
      ->option_text("NAME=VALUE");
  command.add_option("--weights", flags.weights, "For a definition: its weights and tokenizer")
      ->option_text("DIR");
  command.add_option("--base", flags.base, "For a LoRA adapter: its model, if that has moved")
      ->option_text("MODEL");
  command.add_option("--revision", flags.revision, "For a Hub id: a branch, tag or commit (main)")
      ->option_text("REV");
  command.add_flag("--trust-code", flags.trustCode,
                   "Compiles and runs the C++ in a model folder that you did not train here");
  command.add_option("--keep-ir", flags.keepIr, "Saves the IR after each stage")
      ->option_text("DIR");
}

/// The flags that mean nothing to a trainer.
void addSearchFlags(CLI::App &command, BuildFlags &flags) {
  addChoice(command, "--generation-config", flags.generationConfig, {"use", "ignore"},
            "Whether to follow the folder's beam size, penalties, bans and so on (use)");
  command.add_flag("--attention-maps", flags.attentionMaps,
                   "Adds the code for the translator's --alignments and --attention-svg");
  command
      .add_option("--vocabulary-from", flags.vocabularyFrom,
                  "Keeps only the output tokens that such target text needs: faster, but not exact")
      ->option_text("FILE");
}

void addSeed(CLI::App &command, BuildFlags &flags) {
  command
      .add_option_function<std::string>(
          "--seed", [&](const std::string &text) { flags.seed = parseSeed(text); },
          "For a definition: random weights; it then reads token ids")
      ->excludes("--weights")
      ->option_text("N");
}

/// The flags that say which weights are learnt.
void addTuningFlags(CLI::App &command, BuildFlags &flags) {
  command
      .add_option("--lora", flags.lora,
                  "Learns a low-rank adapter, such as of rank 16, and leaves the model frozen")
      ->check(runtime::between(1, 1024))
      ->option_text("RANK");
  command
      .add_option("--freeze", flags.freeze,
                  "Parameters not to train, such as encoder or 'block.[0-2]'; may be repeated")
      ->allow_extra_args(false)
      ->option_text("PATTERN");
}

void addTrainingPrecision(CLI::App &command, BuildFlags &flags) {
  addChoice(command, "--training-precision", flags.trainingPrecision, {"int16", "f32"},
            "Of a trainer's matrix products; by default int16 on a CPU, and f32 on a GPU");
}

void addBuild(CLI::App &app, BuildFlags &flags, std::string &output) {
  CLI::App &command =
      *app.add_subcommand("build", "Compile a model into one file that translates or trains");
  command.add_option("-o,--output", output, "The file to write")->required()->option_text("FILE");
  addChoice(command, "--emit", flags.emit, {"translator", "library", "static-library", "trainer"},
            "A program (the default), a C library with its header, or a trainer");
  addBuildFlags(command, flags);
  addSearchFlags(command, flags);
  addTrainingPrecision(command, flags);
  addSeed(command, flags);
  addTuningFlags(command, flags);
  command.add_flag("--mpi", flags.mpi, "A trainer for several machines, to start with mpirun");
  command.callback([&] {
    for (const char *flag : {"--freeze", "--lora", "--mpi"})
      if (command.count(flag) > 0 && flags.emit != "trainer")
        throw CLI::ValidationError(flag, "it needs --emit trainer");
    if (flags.vocabularyFrom && flags.emit == "trainer")
      throw CLI::ValidationError("--vocabulary-from", "a trainer needs all of the model's tokens");
  });
}

/// Has `command` take the translator's `flag` too, and add it to `passedOn`. A name that `command`
/// already has, such as --seed, keeps its meaning.
void passOn(const CLI::Option &flag, CLI::App &command, std::vector<std::string> &passedOn) {
  std::vector<std::string> names;
  for (const std::string &letter : flag.get_snames())
    names.push_back("-" + letter);
  for (const std::string &word : flag.get_lnames())
    names.push_back("--" + word);
  std::erase_if(names, [&](const std::string &name) { return command.get_option_no_throw(name); });
  if (names.empty())
    return;

  const std::string spelling = fmt::format("{}", fmt::join(names, ","));
  const auto addName = [&passedOn, name = names.back()] { passedOn.push_back(name); };
  const auto addValue = [&passedOn, addName](const std::string &value) {
    addName();
    passedOn.push_back(value);
  };
  CLI::Option *copy = flag.get_items_expected_max() == 0
                          ? command.add_flag_callback(spelling, addName)
                          : command.add_option_function<std::string>(spelling, addValue)
                                ->type_name(flag.get_type_name())
                                ->trigger_on_parse();
  copy->description(flag.get_description());
  copy->group(flag.get_group() == "Options" ? "The translator's flags" : flag.get_group());
}

void addTranslate(CLI::App &app, BuildFlags &flags, std::vector<std::string> &passedOn) {
  CLI::App &command = *app.add_subcommand("translate", "Compile a model into a cache, and run it");
  addBuildFlags(command, flags);
  addSearchFlags(command, flags);
  addSeed(command, flags);
  command.footer("Everything after -- goes to the translator as it is.");

  CLI::App translator;
  runtime::TranslatorOptions unused;
  runtime::addTranslatorFlags(translator, unused, /*program=*/nullptr);
  for (const CLI::Option *flag : translator.get_options())
    passOn(*flag, command, passedOn);
}

CLI::App &addCheck(CLI::App &app, BuildFlags &flags, CheckFlags &checks) {
  CLI::App &command =
      *app.add_subcommand("check", "Compare a model's compiled code with what it should compute");
  command.add_option("--text", checks.text, "Sample input, of which up to 16 lines are read")
      ->option_text("FILE");
  command.add_option("--only", checks.only, "Makes just this check; may be repeated")
      ->check(CLI::IsMember({"reference", "cache", "int8", "int4", "gradients"}))
      ->allow_extra_args(false)
      ->option_text("reference|cache|int8|int4|gradients");
  command.preparse_callback([&](size_t) { flags.target = "native"; });
  addBuildFlags(command, flags);
  addSeed(command, flags);
  command.get_option("--target")
      ->description("This CPU (the default), or every x86-64 CPU, for HEDDLE_ISA to choose from")
      ->option_text("native|portable");
  command.remove_option(command.get_option("--keep-ir"));
  return command;
}

CLI::App &addExplain(CLI::App &app, BuildFlags &flags, std::string &picture) {
  CLI::App &command =
      *app.add_subcommand("explain", "List a model's kernels, with their lines and their costs");
  command.add_option("--svg", picture, "Also draws the graph, with repeated layers folded")
      ->option_text("FILE");
  addBuildFlags(command, flags);
  addSeed(command, flags);
  for (const char *unused : {"--target", "--device", "--keep-ir"})
    command.remove_option(command.get_option(unused));
  return command;
}

/// `heddle train` takes the trainer's own flags, so that it lists them, and checks them before it
/// has spent any time.
class TrainCommand {
public:
  explicit TrainCommand(CLI::App &app)
      : command(*app.add_subcommand("train", "Train a model; the same command again resumes")) {
    flags.target = "native";
    addBuildFlags(command, flags);
    addTrainingPrecision(command, flags);
    command.get_option("--target")
        ->description("This CPU (the default), or every x86-64 CPU")
        ->option_text("native|portable");
    command.get_option("--precision")
        ->description("Of the validation's translations; int8 by default")
        ->option_text("int8|f32");
    command.get_option("--pair")
        ->description("The languages, such as en-de")
        ->option_text("FROM-TO");
    command.get_option("--device")->description("What to train on; cpu by default");
    command
        .add_option("--vocab-size", vocabularySize,
                    "For a definition without --weights: the pieces to learn (to suit the corpus)")
        ->check(runtime::between(1, 1 << 20))
        ->option_text("N");
    command.add_flag("--keep-vocabulary", keepVocabulary,
                     "Add no tokens for characters that a pretrained model lacks");
    addTuningFlags(command, flags);

    runtime::addTrainerFlags(command, trainer);
    command.get_option("--seed")->description("For new weights, shuffling and dropout (1)");
    command.footer("The defaults above are for a new model. A pretrained one has those of its "
                   "family: smaller\nbatches, and a lower rate without warm-up.\n" +
                   command.get_footer());
  }

  [[nodiscard]] bool chosen() const { return command.parsed(); }

  [[noreturn]] void run(Reporter &reporter) {
    flags.seed = trainer.recipeFrom({}).seed;
    train(flags, {trainer.job, vocabularySize, keepVocabulary}, runtime::trainerArguments(command),
          reporter);
  }

private:
  CLI::App &command;
  BuildFlags flags;
  std::optional<int64_t> vocabularySize;
  bool keepVocabulary = false;
  runtime::TrainerOptions trainer;
};

int run(int argc, char **argv, Reporter &reporter) {
  CLI::App app("An ahead-of-time compiler for Transformers.", "heddle");
  app.set_version_flag("--version", "heddle " HEDDLE_VERSION);
  app.footer("Example:\n"
             "  heddle build google-t5/t5-small --pair en-de -o ende\n"
             "  echo \"The weather is nice today.\" | ./ende");
  app.require_subcommand(0, 1);

  BuildFlags flags;
  std::string output;
  std::vector<std::string> passedOn;
  addBuild(app, flags, output);
  addTranslate(app, flags, passedOn);
  TrainCommand training(app);
  CheckFlags checks;
  const CLI::App &checking = addCheck(app, flags, checks);
  const CLI::App &explaining = addExplain(app, flags, output);

  char **end = argv + argc, **dashes = std::find(argv, end, std::string_view("--"));
  bool translating = argc > 1 && std::string_view(argv[1]) == "translate";
  try {
    app.parse(translating ? static_cast<int>(dashes - argv) : argc, argv);
    if (app.get_subcommands().empty())
      throw CLI::RequiredError("a command, build, translate, train, check or explain,");
  } catch (const CLI::Success &request) {
    return app.exit(request);
  } catch (const CLI::ParseError &error) {
    reporter.say(fmt::format("error: {}; see --help", error.what()));
    return WrongUsage;
  }

  if (training.chosen())
    training.run(reporter);
  if (translating) {
    passedOn.insert(passedOn.end(), std::min(dashes + 1, end), end);
    return translate(flags, passedOn, reporter);
  }
  if (checking.parsed())
    return check(flags, checks, reporter) ? Done : Failed;
  if (explaining.parsed())
    explain(flags, output, reporter);
  else
    build(flags, output, reporter);
  return Done;
}

} // namespace
} // namespace heddle

int main(int argc, char **argv) {
  heddle::runtime::reserveStandardStreams();
  std::signal(SIGXFSZ, SIG_IGN); // A file that grows too large is then an error like any other.
  heddle::Reporter reporter;
  try {
    return heddle::run(argc, argv, reporter);
  } catch (const std::bad_alloc &) {
    reporter.say("error: out of memory");
  } catch (const std::exception &error) {
    reporter.say(fmt::format("error: {}", error.what()));
  }
  return heddle::Failed;
}
