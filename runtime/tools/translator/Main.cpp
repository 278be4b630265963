// The program around a compiled model. Only this folder prints or decides an exit status.

#include "runtime/tools/Main.h"
#include "runtime/exec/Isa.h"
#include "runtime/exec/OpenDevice.h"
#include "runtime/support/Utf8.h"
#include "runtime/tokenizer/Tokenizer.h"
#include "runtime/tools/translator/DocumentJob.h"
#include "runtime/tools/translator/Options.h"
#include "runtime/tools/translator/Tasks.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace heddle::runtime {
namespace {

void printAbout(const heddle_program &program, const heddle_variant &chosen) {
  const std::string_view about = asText(program.about);
  fmt::print("{}{}", printable(about), about.empty() || about.ends_with('\n') ? "" : "\n");
  if (const heddle_alignment &mix = taskOf(program).alignment; mix.writing_weight > 0)
    fmt::print("word alignment: layer {} as a token is written, layer {} as it is read\n",
               mix.writing_layer, mix.reading_layer);
  fmt::print("compiled for:");
  for (const heddle_variant &variant : std::span(program.variants, program.variant_count))
    fmt::print(" {}", variant.isa);
  fmt::print("\ninstruction set: {}\n", chosen.isa);
  if (!isGpuIsa(chosen.isa))
    return;
  heddle_program weightless = program;
  weightless.weights = {};
  try {
    fmt::print("device: {}\n", openDevice(weightless, chosen, 1)->gpuStatus()->name);
  } catch (const Error &error) {
    fmt::print("device: none ({})\n", error.what());
  }
}

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// `startUp` is the time to open the device and to load the tokenizer, the weights and the kernels.
void printStats(const Totals &totals, Seconds startUp, Seconds translating, int threads,
                const heddle_variant &variant) {
  printMessage(fmt::format("sentences: {}\nsource tokens: {}\noutput tokens: {}\n"
                           "start-up seconds: {:.3f}\nseconds: {:.3f}\n"
                           "tokens/s: {:.0f}\nthreads: {}\nisa: {}\n",
                           totals.sentences, totals.sourceTokens, totals.outputTokens,
                           startUp.count(), translating.count(),
                           static_cast<double>(totals.outputTokens) / translating.count(), threads,
                           variant.isa));
}

void printTraffic(const GpuStatus &before, const GpuStatus &after) {
  printMessage(fmt::format("device: {}\nbytes uploaded: {}\nbytes downloaded: {}\n", after.name,
                           after.uploadedBytes - before.uploadedBytes,
                           after.downloadedBytes - before.downloadedBytes));
}

/// Gives the options the tokens of the flags that are text.
void tokenizeFlags(const Session &session, TranslatorOptions &options) {
  options.translate.prefix = session.tokenizePart(options.targetPrefix);
  for (const std::string &text : options.bannedTexts) {
    if (isBlank(text))
      throw Error("--ban needs some text");
    // Some tokenizers have other tokens for a word after a space.
    for (const std::string &spelling : {text, " " + text})
      options.translate.search.banned.push_back(session.tokenizePart(spelling));
  }
}

/// Translates or scores lines. Returns whether every one went well enough.
bool workOnLines(Session &session, const std::string &name, const TranslatorOptions &options) {
  InputLines input(options.input);
  std::vector<const Input *> inputs{&input.file()};
  std::optional<InputLines> translations;
  if (options.score)
    inputs.push_back(&translations.emplace(*options.score).file());
  Output output(options.output, inputs);
  refuseToReplaceResources(options, /*mayBeMemory=*/false);
  std::optional<Output> picture;
  if (options.attentionSvg)
    picture.emplace(*options.attentionSvg, inputs);

  ResultWriter writer(name, input, output);
  if (translations)
    scoreLines(session, input, *translations, options.translate.pair, options.format, writer);
  else
    translateLines(session, input, options.translate, options.format, writer,
                   picture ? &*picture : nullptr);
  // A file in the wrong encoding must not replace an earlier translation with blank lines.
  if (writer.sawResult() || !writer.sawError())
    output.commit();
  return !writer.sawError() && !(options.strict && writer.sawWarning());
}

int run(const heddle_program &program, const std::string &name, TranslatorOptions options) {
  const auto start = Clock::now();
  if (options.about) {
    printAbout(program, chooseVariant(program));
    return EXIT_SUCCESS;
  }

  Profile profile("search");
  SessionOptions sessionOptions = options.session;
  sessionOptions.profile = options.profile ? &profile : nullptr;
  Session session(program, sessionOptions);
  tokenizeFlags(session, options);
  options.translate.resources = session.load(options.resourceFiles, options.translate.pair);
  if (!options.score)
    session.prepare(options.translate.search);
  const Model &model = session.model();
  const std::optional<GpuStatus> gpu = model.device.gpuStatus();
  const auto ready = Clock::now();
  const bool succeeded =
      (options.documentFormat != nullptr ? translateFile : workOnLines)(session, name, options);

  if (options.stats) {
    printStats(session.totals(), ready - start, Clock::now() - ready, session.threads(),
               model.variant);
    if (gpu)
      printTraffic(*gpu, *model.device.gpuStatus());
  }
  if (options.profile)
    printMessage(profile.table());
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace
} // namespace heddle::runtime

int main(int argc, char **argv) {
  using namespace heddle::runtime;
  return runMain([&](const char *name) {
    const std::vector<std::string> arguments = argumentsInUtf8(argc, argv);
    std::vector<const char *> words(arguments.size());
    std::ranges::transform(arguments, words.begin(), &std::string::c_str);
    const auto parsed =
        parseOptions(&heddle_compiled_program, name, static_cast<int>(words.size()), words.data());
    if (const auto *status = std::get_if<ExitStatus>(&parsed))
      return status->value;
    try {
      return run(heddle_compiled_program, name, std::get<TranslatorOptions>(parsed));
    } catch (const PipeClosed &) {
      return EXIT_SUCCESS;
    }
  });
}
