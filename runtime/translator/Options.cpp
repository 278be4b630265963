#include "runtime/translator/Options.h"

#include "runtime/cli/Flags.h"

namespace heddle::runtime {
namespace {

constexpr int maxCount = 1 << 20;

void addFlags(CLI::App &app, TranslatorOptions &options) {
  app.set_help_flag("-h,--help", "Print this help");
  app.add_option("-i,--input", options.input, "Read this file, not standard input")
      ->type_name("FILE");
  app.add_option("-o,--output", options.output, "Write this file, not standard output")
      ->type_name("FILE");
  app.add_option("-b,--beam-size", options.search.beamSize,
                 "Hypotheses kept for a sentence (4); 1 is greedy search")
      ->type_name("N")
      ->check(between(1, maxBeamSize));
  app.add_option("--length-penalty", options.search.lengthPenalty,
                 "Higher values favour longer translations (1)")
      ->type_name("X")
      ->check(between(-maxLengthPenalty, maxLengthPenalty));
  app.add_option(
         "--batch-size", options.batchSize,
         "Most sentences in flight (32 a thread; 256 or 512 on a GPU); 1 gives the lowest latency")
      ->type_name("N")
      ->check(between(1, maxCount));
  app.add_option("--threads", options.threads, "Most cores to use (all that are available)")
      ->type_name("N")
      ->check(between(1, maxCount));
  app.add_option("--max-length", options.search.maxLength,
                 "Most output tokens for a sentence (3 x its source tokens + 16)")
      ->type_name("N")
      ->check(between(1, maxCount));
  app.add_flag("--raw")->description("Give each line to the tokenizer as it is (the only mode)");
  app.add_flag("--stats", options.stats, "Report counts and speed on standard error");
  app.add_flag("--about", options.about, "Describe the model and the code that would run");
  app.set_version_flag("--version", "heddle " HEDDLE_VERSION, "Print the version");
  app.footer("HEDDLE_ISA forces an instruction set; --about lists them.\n"
             "Exit status: 0 done, 1 failed for some or all lines, 2 wrong usage.");
}

} // namespace

std::variant<TranslatorOptions, ExitStatus> parseOptions(const std::string &name, int argc,
                                                         const char *const *argv) {
  TranslatorOptions options;
  CLI::App app("Translates UTF-8 text, one line out for each line in.", name);
  addFlags(app, options);
  if (const std::optional<ExitStatus> status = parseFlags(app, argc, argv))
    return *status;
  options.threads = threadsFor(options.threads);
  return options;
}

} // namespace heddle::runtime
