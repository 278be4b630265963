#include "runtime/tools/translator/Options.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Output.h"
#include "runtime/support/Task.h"
#include "runtime/tools/Flags.h"

#include <charconv>
#include <sstream>

namespace heddle::runtime {
namespace {

constexpr int maxCount = 1 << 20;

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
      ->check(between(0, maxCount));
  app.add_option("--no-repeat-ngram", search.noRepeatNgram,
                 "Never write the same N tokens twice; 0 allows it")
      ->type_name("N")
      ->check(between(0, maxCount));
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
      ->check(between(0, maxCount));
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

void addSearchFlags(CLI::App &app, TranslatorOptions &options) {
  const std::string usualGroup = app.option_defaults()->get_group();
  app.option_defaults()->group("What may be written (by default, as the model's settings say)");
  addRules(app, options);
  app.option_defaults()->group("Sampling");
  addSampling(app, options.translate);
  app.option_defaults()->group(usualGroup);
}

void addAttentionFlags(CLI::App &app, TranslatorOptions &options) {
  const std::string group = "Attention maps (if the model was built with --attention-maps)";
  app.add_flag("--alignments")
      ->description("As --json, with the source word that each word attends to most")
      ->excludes("--score")
      ->group(group);
  app.add_option("--attention-svg", options.attentionSvg, "Draw each sentence's heat map")
      ->type_name("FILE")
      ->excludes("--score")
      ->group(group);
  app.add_option("--attention-layer")
      ->description("The decoder's layer, from 0 (the last but one)")
      ->type_name("N")
      ->check(between(0, maxCount))
      ->group(group);
  app.add_flag("--attention-late")
      ->description("Use the step that reads a token, not the one that wrote it")
      ->group(group);
}

void reconcileAttention(const CLI::App &app, TranslatorOptions &options) {
  const CLI::Option &layer = *app.get_option("--attention-layer");
  const bool late = app.count("--attention-late") > 0;
  if (app.count("--alignments") > 0 || options.attentionSvg)
    options.translate.attention = {.layer = layer.empty() ? -1 : layer.as<int>(), .late = late};
  else if (late || !layer.empty())
    throw CLI::ValidationError("--attention-layer and --attention-late need --alignments or "
                               "--attention-svg");
  if (options.attentionSvg == "")
    throw CLI::ValidationError("--attention-svg", "needs a file's name");
  if (options.attentionSvg &&
      isSamePlace(pathNamed(*options.attentionSvg), pathNamed(options.output)))
    throw CLI::ValidationError("--attention-svg", "the translation goes there already");
}

std::string faultOfFileName(const std::string &name) {
  return name.empty() ? "needs a file's name" : "";
}

void addDocumentFlags(CLI::App &app, TranslatorOptions &options) {
  const std::string group = "Documents, terms and memories";
  std::vector<std::string> names;
  for (const DocumentFormat &format : documentFormats())
    names.emplace_back(format.name);
  app.add_option("--format")
      ->description("What the input is (as its extension says; else lines)")
      ->check(CLI::IsMember(names))
      ->group(group);
  ResourceFiles &files = options.resourceFiles;
  const auto setGlossary = [&files](const std::string &name) { files.glossary = pathNamed(name); };
  const auto setMemories = [&files](const std::vector<std::string> &given) {
    std::ranges::transform(given, std::back_inserter(files.memories), pathNamed);
  };
  app.add_option_function<std::string>(
         "--glossary", setGlossary,
         "A table of terms and their translations; a term without one stays as it is")
      ->type_name("FILE")
      ->check(faultOfFileName)
      ->excludes("--raw", "--score", "--target-prefix")
      ->group(group);
  app.add_option_function<std::vector<std::string>>(
         "--memory", setMemories,
         "Translations to reuse: PO, TMX, XLIFF or a table; may be repeated")
      ->type_name("FILE")
      ->check(faultOfFileName)
      ->allow_extra_args(false)
      ->excludes("--score")
      ->group(group);
}

void reconcileFormat(const CLI::App &app, TranslatorOptions &options) {
  const CLI::Option &named = *app.get_option("--format");
  const DocumentFormat *format = nullptr;
  try {
    format = named.empty() ? &formatOfFile(options.input) : &formatNamed(named.as<std::string>());
  } catch (const Error &error) {
    throw Error("{}, or give --format lines if it is plain lines", error.what());
  }
  if (const auto fault = format->faultOfOutput(options.output); fault && named.empty())
    throw CLI::ValidationError("--output", *fault + "; --format says what the input is");
  if (format->isLines())
    return;
  for (const char *flag : {"--raw", "--target-prefix", "--score", "--json", "--n-best",
                           "--alignments", "--attention-svg"})
    if (app.count(flag) > 0)
      throw CLI::ValidationError(
          flag, fmt::format(
                    "it is for lines, and the input is {}; --format lines takes any file as lines",
                    format->name));
  options.documentFormat = format;
}

/// Why `name` picks no pair of `program`, or nothing if it picks one.
std::string faultOfPair(const heddle_program &program, const std::string &name) {
  try {
    std::ignore = Task::of(program).findPair(name);
    return "";
  } catch (const Error &error) {
    return error.what();
  }
}

std::string faultOfMargin(const std::string &text) {
  float margin = 0;
  if (CLI::detail::lexical_cast(text, margin) && margin > 0)
    return "";
  return fmt::format("'{}' is neither a number above 0 nor inf", text);
}

void addFlags(CLI::App &app, TranslatorOptions &options, const heddle_program *program) {
  std::string beamSize = fmt::format("the model's, or {}", usualBeamSize);
  std::string lengthPenalty = "the model's, or 1";
  std::string beamMargin = fmt::format("{} if the model translates", defaultBeamMargin({}));
  if (program != nullptr) {
    beamMargin = fmt::to_string(defaultBeamMargin(*program));
    beamSize = fmt::to_string(defaultBeamSize({}, *program));
    lengthPenalty = fmt::to_string(generationOf(*program).length_penalty);
  }
  app.set_help_flag("-h,--help", "Print this help");
  app.add_option("-i,--input", options.input,
                 "Read this file, not standard input; its extension tells its format")
      ->type_name("FILE");
  app.add_option("-o,--output", options.output, "Write this file, not standard output")
      ->type_name("FILE");
  app.add_option("--pair", options.translate.pair,
                 "One of the language pairs that are built in (the first); --about lists them")
      ->type_name("FROM-TO")
      ->check([program](const std::string &name) {
        return program ? faultOfPair(*program, name) : "";
      });
  app.add_option("-b,--beam-size", options.translate.search.beamSize,
                 fmt::format("Hypotheses kept for a sentence ({}); 1 is greedy search", beamSize))
      ->type_name("N")
      ->check(between(1, maxBeamSize));
  app.add_option("--beam-margin", options.translate.search.beamMargin,
                 fmt::format("Drop beams that are this far behind the best ({}); inf keeps all, as "
                             "is the default with --n-best",
                             beamMargin))
      ->type_name("NATS")
      ->check(faultOfMargin);
  app.add_option("--length-penalty", options.translate.search.lengthPenalty,
                 fmt::format("Higher values favour longer translations ({})", lengthPenalty))
      ->type_name("X")
      ->check(between(-maxLengthPenalty, maxLengthPenalty));
  app.add_flag("--paper-length-penalty", options.translate.search.paperLengthPenalty,
               "Count a length of n as (5 + n) / 6; the paper has --length-penalty 0.6");
  app.add_option(
         "--batch-size", options.session.batchSize,
         "Most sentences in flight (64 to 96 a thread; 256 or 512 on a GPU); 1 answers soonest")
      ->type_name("N")
      ->check(between(1, maxBatchSize));
  app.add_option("--threads", options.session.threads, "Most cores to use (all that are available)")
      ->type_name("N")
      ->check(between(1, maxCount));
  app.add_option("--max-length", options.translate.search.maxLength,
                 "Most output tokens for a sentence (grows with the source)")
      ->type_name("N")
      ->check(between(1, maxCount));
  app.add_flag("--raw", options.translate.raw,
               "Give each line to the tokenizer as it is: no splitting, protection or retry");
  CLI::Option *nBest =
      app.add_option("--n-best", options.translate.search.nBest,
                     "Write up to N translations of each line, as: number, score, text")
          ->type_name("N")
          ->check(between(1, maxBeamSize));
  app.add_flag("--json")->description(
      "Write an object for each line, with its scores and warnings");
  app.add_option("--score", options.score,
                 "Do not translate, but write the log-probability of each line of this file")
      ->type_name("FILE")
      ->excludes(nBest);
  app.add_flag("--strict", options.strict, "End with status 1 if any line has a warning");
  app.add_flag("--stats", options.stats, "Report counts and speed on standard error");
  app.add_flag("--profile", options.profile, "Report the time of each kernel on standard error");
  app.add_flag("--about", options.about, "Describe the model and the code that would run");
  app.set_version_flag("--version", "heddle " HEDDLE_VERSION, "Print the version");
  addSearchFlags(app, options);
  addDocumentFlags(app, options);
  addAttentionFlags(app, options);
  app.footer("HEDDLE_ISA forces an instruction set; --about lists them.\n"
             "Exit status: 0 done, 1 failed for some or all lines, 2 wrong usage.");
}

/// Settles what depends on more than one flag.
void reconcile(const CLI::App &app, TranslatorOptions &options, const heddle_program &program) {
  SearchOptions &search = options.translate.search;
  if (app.count("--beam-size") == 0)
    search.beamSize = std::max(defaultBeamSize(search, program), search.nBest);
  if (search.sampling && search.beamSize > 1)
    throw CLI::ValidationError("sampling draws one translation, so it takes no --beam-size or "
                               "--n-best above 1");
  if (search.nBest > search.beamSize)
    throw CLI::ValidationError("--n-best", fmt::format("{} is more than the beam size, {}",
                                                       search.nBest, search.beamSize));
  if (options.score == "-" && options.input == "-")
    throw CLI::ValidationError("--score",
                               "standard input already has the sources; give them with --input");
  reconcileAttention(app, options);
  reconcileFormat(app, options);
  if (app.count("--alignments") > 0)
    options.format = Format::AlignedJson;
  else if (app.count("--json") > 0)
    options.format = Format::Json;
  else if (app.count("--n-best") > 0)
    options.format = Format::Ranked;
  search.scored = options.format != Format::Plain;
  options.translate.keepsLineBreaks =
      options.format == Format::Json || options.format == Format::AlignedJson;
}

} // namespace

void refuseToReplaceResources(const TranslatorOptions &options, bool mayBeMemory) {
  const auto refuse = [&](const std::filesystem::path &path, std::string_view what) {
    if (!path.empty() && options.output != "-" && isSamePlace(pathNamed(options.output), path))
      throw Error("cannot write '{}': it is also {}", options.output, what);
  };
  refuse(options.resourceFiles.glossary, "the glossary");
  for (const std::filesystem::path &memory : options.resourceFiles.memories)
    if (!mayBeMemory)
      refuse(memory, "a memory");
}

void addTranslatorFlags(CLI::App &app, TranslatorOptions &options, const heddle_program *program) {
  addFlags(app, options, program);
  app.callback([&app, &options, program] {
    reconcile(app, options, program != nullptr ? *program : heddle_program{});
  });
}

std::variant<TranslatorOptions, ExitStatus> parseOptions(const heddle_program *program,
                                                         const std::string &name, int argc,
                                                         const char *const *argv) {
  TranslatorOptions options;
  CLI::App app("Translates a document, or text with one line out for each line in.", name);
  addTranslatorFlags(app, options, program);
  if (const std::optional<ExitStatus> status = parseFlags(app, argc, argv))
    return *status;
  return options;
}

} // namespace heddle::runtime
