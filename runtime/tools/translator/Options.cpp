#include "runtime/tools/translator/Options.h"

#include "runtime/support/Output.h"
#include "runtime/tools/Flags.h"
#include "runtime/tools/translator/SearchFlags.h"

namespace heddle::runtime {
namespace {

constexpr int maxCount = 1 << 20;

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
  if (options.attentionSvg && isSamePlace(*options.attentionSvg, options.output))
    throw CLI::ValidationError("--attention-svg", "the translation goes there already");
}

void addFlags(CLI::App &app, TranslatorOptions &options, const heddle_program *program) {
  std::string beamSize = fmt::format("the model's, or {}", usualBeamSize);
  std::string lengthPenalty = "the model's, or 1";
  if (program != nullptr) {
    beamSize = fmt::to_string(defaultBeamSize({}, *program));
    lengthPenalty = fmt::to_string(generationOf(*program).length_penalty);
  }
  app.set_help_flag("-h,--help", "Print this help");
  app.add_option("-i,--input", options.input, "Read this file, not standard input")
      ->type_name("FILE");
  app.add_option("-o,--output", options.output, "Write this file, not standard output")
      ->type_name("FILE");
  app.add_option("-b,--beam-size", options.translate.search.beamSize,
                 fmt::format("Hypotheses kept for a sentence ({}); 1 is greedy search", beamSize))
      ->type_name("N")
      ->check(between(1, maxBeamSize));
  app.add_option("--length-penalty", options.translate.search.lengthPenalty,
                 fmt::format("Higher values favour longer translations ({})", lengthPenalty))
      ->type_name("X")
      ->check(between(-maxLengthPenalty, maxLengthPenalty));
  app.add_flag("--paper-length-penalty", options.translate.search.paperLengthPenalty,
               "Count a length of n as (5 + n) / 6; the paper has --length-penalty 0.6");
  app.add_option(
         "--batch-size", options.session.batchSize,
         "Most sentences in flight (32 to 96 a thread; 256 or 512 on a GPU); 1 answers soonest")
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
  CLI::App app("Translates text, one line out for each line in.", name);
  addTranslatorFlags(app, options, program);
  if (const std::optional<ExitStatus> status = parseFlags(app, argc, argv))
    return *status;
  return options;
}

} // namespace heddle::runtime
