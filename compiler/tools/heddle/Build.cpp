#include "compiler/tools/heddle/Build.h"

#include "compiler/Isa.h"
#include "compiler/codegen/Library.h"
#include "compiler/codegen/Link.h"
#include "dialect/ModelInfo.h"
#include "frontend/checkpoint/Alphabets.h"
#include "frontend/training/Freeze.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace heddle {
namespace {

namespace fs = std::filesystem;

Artifact artifactNamed(std::string_view emit) {
  if (emit == "library")
    return Artifact::Library;
  if (emit == "static-library")
    return Artifact::StaticLibrary;
  return emit == "trainer" ? Artifact::Trainer : Artifact::Translator;
}

/// Whether `path` is the definition, or a file of the kind that a model folder is read for.
bool isInput(const fs::path &path, const BuildFlags &flags) {
  std::error_code absent;
  if (fs::equivalent(path, flags.model, absent))
    return true;
  fs::path folder = absolute(path).parent_path();
  return (fs::equivalent(folder, flags.model, absent) ||
          fs::equivalent(folder, flags.weights, absent)) &&
         (isDefinitionFile(path) || path.stem().string().starts_with("pytorch_model") ||
          path.filename() == "merges.txt" ||
          llvm::is_contained({".json", ".safetensors", ".model", ".spm", ".md", ".h", ".hpp"},
                             path.extension().string()));
}

void checkCanTrain(const BuildFlags &flags) {
  if (isaNamed(isasFor(flags.target, flags.device).front()).architecture != Architecture::X86)
    throw Error("--target {}: a trainer runs only on x86-64; the model that it trains can be built "
                "for any target",
                flags.target);
}

bool trainsNarrow(const BuildFlags &flags) {
  const bool possible = flags.emit == "trainer" && flags.device == "cpu";
  if (flags.trainingPrecision == "int16" && !possible)
    throw Error("--training-precision int16 is only for a trainer on a CPU");
  return possible && flags.trainingPrecision != "f32";
}

} // namespace

void checkOutput(const fs::path &output, const BuildFlags &flags) {
  std::error_code unreadable;
  fs::file_status status = fs::status(output, unreadable);
  if (is_directory(status) || !output.has_filename())
    throw Error("cannot write '{}': -o names a file, not a folder", output.string());
  if (exists(status) && !is_regular_file(status))
    throw Error("cannot write {}: it is not a regular file", output.string());
  if (exists(status) && isInput(output, flags))
    throw Error("cannot write {}: it is part of the model", output.string());
  if (!status_known(status))
    throw Error("cannot write {}: {}", output.string(), unreadable.message());
  if (isLibrary(artifactNamed(flags.emit)))
    checkLibraryOutput(output);

  // Only trying will tell: access() lets root write anywhere.
  std::string probe = absolute(output).replace_filename(".heddle-XXXXXX");
  int file = mkstemp(probe.data());
  if (file < 0)
    throw Error("cannot write {}: {}", output.string(), std::strerror(errno));
  unlink(probe.c_str());
  close(file);
}

fs::path ownPath() { return fs::read_symlink("/proc/self/exe"); }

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
  options.precision = flags.precision == "f32" ? Precision::F32 : Precision::Int8;
  options.narrowTraining = trainsNarrow(flags);
  options.isas = isasFor(flags.target, flags.device);
  options.attentionMaps = flags.attentionMaps && !training;
  options.mpi = flags.mpi;
  options.keepIr = flags.keepIr;
  options.resources = ownPath().parent_path().parent_path() / "lib/heddle";
  options.progress = [&](std::string_view stage, int done, int total) {
    reporter.progress(stage, done, total);
  };
  if (!is_directory(options.resources))
    throw Error("{} is missing; heddle needs it beside its own bin folder",
                options.resources.string());
  librariesFor(options); // If they are missing, says so before the model is fetched and compiled.

  load.overrides = flags.overrides;
  load.pair = flags.pair;
  if (!flags.generationConfig.empty())
    load.generationConfig = flags.generationConfig == "use";
  load.weights = flags.weights;
  load.seed = training ? withAnyWeights(flags).seed : flags.seed;
  load.training = training;
  load.resources = options.resources;
  load.progress = [&](std::string_view file, uint64_t done, uint64_t total) {
    reporter.progress(fmt::format("downloading {} ({})", file, inBytes(total)), done, total);
  };
  load.note = [&](std::string_view text) { reporter.say(fmt::format("note: {}", text)); };
  model = loadModel(context, flags.model, load);
  if (!flags.freeze.empty())
    reporter.say(freeze(*model.module, flags.freeze));

  ModelInfo info = ModelInfo::read(*model.module);
  llvm::append_range(info.exact, flags.keptInF32);
  info.write(*model.module);
}

void build(const BuildFlags &flags, const fs::path &output, Reporter &reporter) {
  checkOutput(output, flags);
  Build job(flags, reporter);
  const std::string target = llvm::StringRef(flags.pair).rsplit('-').second.lower();
  if (const std::string letters = unwritableLetters(job.model.tokenizer, target); !letters.empty())
    reporter.say(fmt::format("note: the model cannot write these letters of '{}', and will avoid "
                             "words that have them: {}",
                             target, letters));
  compile(job.model, job.options, output);
  reporter.say(fmt::format("wrote {} ({})", output.string(), inBytes(file_size(output))));
  if (isLibrary(job.options.artifact)) {
    const LibraryNames names(output);
    reporter.say(fmt::format("wrote {}, which declares {}(), and {}", names.header.string(),
                             names.symbol, names.pkgConfig.string()));
  }
}

} // namespace heddle
