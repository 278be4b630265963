#include "compiler/tools/heddle/Build.h"

#include "compiler/explain/Outline.h"
#include "compiler/link/Install.h"
#include "compiler/link/Link.h"
#include "compiler/target/Platform.h"
#include "compiler/tools/heddle/Outputs.h"
#include "compiler/tools/heddle/Probe.h"
#include "compiler/transforms/ExactWeights.h"
#include "compiler/wheel/Wheel.h"
#include "frontend/hub/HubSettings.h"
#include "frontend/load/TrainedFolder.h"
#include "frontend/tokenizers/Languages.h"
#include "frontend/tuning/AddAdapter.h"
#include "frontend/tuning/ChooseOutputTokens.h"
#include "frontend/tuning/Freeze.h"
#include "frontend/tuning/TrimOutputLayer.h"
#include "runtime/support/DiskSpace.h"

namespace heddle {
namespace {

namespace fs = std::filesystem;

Artifact artifactNamed(std::string_view emit) {
  if (emit == "library" || emit == "wheel")
    return Artifact::Library;
  if (emit == "static-library")
    return Artifact::StaticLibrary;
  return emit == "trainer" ? Artifact::Trainer : Artifact::Translator;
}

Precision precisionNamed(std::string_view name) {
  if (name == "int4")
    return Precision::Int4;
  return name == "f32" ? Precision::F32 : Precision::Int8;
}

void checkCanTrain(const BuildFlags &flags) {
  if (flags.precision == "int4")
    throw Error("--precision int4: a trainer validates in int8 or f32; the model that it trains "
                "can be built in int4");
  if (flags.lora > 0 && isDefinitionFile(flags.model) && flags.weights.empty())
    throw Error("--lora adapts a trained model, but {} has no weights; give it --weights DIR",
                flags.model);
}

bool trainsInInt16(const BuildFlags &flags) {
  const bool possible = flags.emit == "trainer" && flags.device == "cpu";
  if (flags.trainingPrecision == "int16" && !possible)
    throw Error("--training-precision int16 is only for a trainer on a CPU");
  return possible && flags.trainingPrecision != "f32";
}

} // namespace

fs::path ownPath() { return fs::read_symlink("/proc/self/exe"); }

fs::path ownResources() { return ownPath().parent_path().parent_path() / "lib/heddle"; }

BuildFlags withAnyWeights(BuildFlags flags) {
  if (isDefinitionFile(flags.model) && flags.weights.empty())
    flags.seed = flags.seed.value_or(1);
  return flags;
}

Build::Build(const BuildFlags &flags, Reporter &reporter, LoadOptions load) {
  bool training = flags.emit == "trainer";
  if (training)
    checkCanTrain(flags);
  options.artifact = artifactNamed(flags.emit);
  options.target = flags.target;
  platformNamed(flags.target).checkArtifact(options.artifact);
  options.precision = precisionNamed(flags.precision);
  options.int16Training = trainsInInt16(flags);
  options.isas = isasFor(flags.target, flags.device);
  options.attentionMaps = flags.attentionMaps && !training;
  options.mpi = flags.mpi;
  options.keepIr = flags.keepIr;
  if (!flags.keepIr.empty())
    checkIrFolder(flags.keepIr);
  options.resources = ownResources();
  options.progress = [&](std::string_view stage, int done, int total) {
    reporter.progress(stage, done, total);
  };
  if (!is_directory(options.resources))
    throw Error("{} is missing; heddle needs it beside its own bin folder",
                options.resources.string());
  librariesFor(options); // If they are missing, says so before the model is fetched and compiled.

  load.overrides = flags.overrides;
  load.pair = flags.pair;
  load.prompt = flags.prompt;
  if (!flags.generationConfig.empty())
    load.generationConfig = flags.generationConfig == "use";
  load.revision = flags.revision;
  load.base = flags.base;
  load.trustCode = flags.trustCode;
  load.trustRecords = userStateFolder() / "heddle/trusted";
  load.reads = [&](const fs::path &file) { inputs.push_back(file); };
  load.weights = flags.weights;
  load.seed = training ? withAnyWeights(flags).seed : flags.seed;
  hasRandomWeights = load.seed.has_value();
  load.training = training;
  load.resources = options.resources;
  load.progress = [&](std::string_view file, uint64_t done, uint64_t total) {
    const std::string size = total > 0 ? fmt::format(" ({})", runtime::inBytes(total)) : "";
    reporter.progress(fmt::format("downloading {}{}", file, size), done, total);
  };
  load.note = [&](std::string_view text) { reporter.say(fmt::format("note: {}", text)); };
  model = loadModel(context, flags.model, load);
  if (!flags.freeze.empty())
    reporter.say(freeze(*model.module, flags.freeze));
  keepInF32(model, flags.keptInF32);
  if (flags.lora > 0)
    reporter.say(addAdapter(model, flags.lora));
  if (flags.vocabularyFrom) {
    inputs.emplace_back(*flags.vocabularyFrom);
    const OutputTokens tokens = chooseOutputTokens(model, inputs.back());
    trimOutputLayer(model, tokens.kept);
    reporter.say(fmt::format("keeping {} output tokens, which lack about {:.1f}% of the tokens in "
                             "further text like the sample",
                             tokens.kept.size(), 100 * tokens.missingShare));
  }
}

void checkRoom(const Build &job, const fs::path &folder) {
  llvm::DenseSet<mlir::Value> weights;
  job.model.module.get().walk([&](mlir::Operation *op) {
    if (const mlir::Value weight = quantizableWeightOf(op))
      weights.insert(weight);
  });
  uint64_t elements = 0;
  for (const mlir::Value weight : weights)
    elements += heightOf(weight.getType()) * widthOf(weight);
  const Precision precision = job.options.precision;
  const bool inFloats = precision == Precision::F32 || job.options.artifact == Artifact::Trainer;
  const uint64_t bits = inFloats ? 32 : precision == Precision::Int4 ? 4 : 8;
  platformOf(job.options).checkSize(elements * bits / 8);
  runtime::requireRoom(folder, elements * bits / 8, "the compiled model");
}

static void compileJob(Build &job, const fs::path &output, Reporter &reporter) {
  for (const runtime::ModelLanguage &language : job.model.task.languages)
    if (const std::string letters = unwritableLetters(language.missingLetters); !letters.empty())
      reporter.say(fmt::format("note: the model cannot write these letters of '{}', and will avoid "
                               "words that have them: {}",
                               language.name, letters));
  checkRoom(job, absolute(output).parent_path());
  avoidRoundingDamage(job, reporter);
  chooseAlignment(job);
  compile(job.model, job.options, output);
}

static void buildWheel(const BuildFlags &flags, const WheelName &name, Reporter &reporter) {
  if (std::error_code error;
      !name.folder.empty() && !create_directories(name.folder, error) && error)
    throw Error("cannot make the folder {}: {}", name.folder.string(), error.message());
  // The tag is known only when the library has been linked.
  checkOutput(name.file("*"), flags);
  Build job(flags, reporter);
  // TMPDIR may be in memory, which the weights need not fit in.
  const Scratch scratch(absolute(name.file("*")).parent_path());
  const fs::path library = scratch.file(wheelLibraryName);
  compileJob(job, library, reporter);

  const std::string tag = wheelTagFor(library);
  const fs::path wheel = name.file(tag);
  checkOutput(wheel, flags);
  checkIsNoInput(wheel, job.inputs);
  writeWheel(name, tag,
             {.library = library,
              .resources = job.options.resources,
              .about = job.model.about(),
              .licence = job.model.provenance.licence,
              .modelFolder = flags.weights.empty() ? flags.model : flags.weights});
  reporter.say(fmt::format("wrote {} ({})", wheel.string(), runtime::inBytes(file_size(wheel))));
}

void build(const BuildFlags &flags, const fs::path &requested, Reporter &reporter) {
  const Platform &platform = platformNamed(flags.target);
  if (flags.emit == "wheel") {
    if (platform.format != ObjectFormat::Elf)
      throw Error("--target {}: a wheel is only for Linux; use --emit library", flags.target);
    buildWheel(flags, WheelName(requested, flags.wheelVersion), reporter);
    return;
  }
  platform.checkArtifact(artifactNamed(flags.emit));
  const std::unique_ptr<Linker> linker = linkerFor(platform);
  const fs::path output = linker->nameOutput(requested, artifactNamed(flags.emit));
  checkOutput(output, flags);
  if (isLibrary(artifactNamed(flags.emit)))
    linker->checkLibraryOutput(output);
  Build job(flags, reporter);
  checkIsNoInput(output, job.inputs);
  compileJob(job, output, reporter);
  reporter.say(fmt::format("wrote {} ({})", output.string(), runtime::inBytes(file_size(output))));
  if (isLibrary(job.options.artifact))
    reporter.say(linker->describeLibrary(output));
}

void explain(BuildFlags flags, const fs::path &picture, Reporter &reporter) {
  if (!picture.empty())
    checkOutput(picture, flags);
  Build job(withAnyWeights(std::move(flags)), reporter);
  checkIsNoInput(picture, job.inputs);
  avoidRoundingDamage(job, reporter);
  job.options.artifact = Artifact::Listings;
  lower(job.model, job.options);

  const Outline outline(*job.model.module);
  reporter.clear();
  printResult(tabulate(outline));
  if (!picture.empty()) {
    install(draw(outline), picture);
    reporter.say(fmt::format("wrote {}", picture.string()));
  }
}

} // namespace heddle
