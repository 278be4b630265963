#include "compiler/check/Checks.h"
#include "compiler/probe/SampleText.h"
#include "compiler/target/Platform.h"
#include "compiler/tools/heddle/Build.h"
#include "compiler/tools/heddle/Outputs.h"
#include "compiler/tools/heddle/Probe.h"
#include "dialect/ir/ModelInfo.h"
#include "runtime/corpora/FileReader.h"
#include "runtime/exec/Thread.h"
#include "runtime/support/Error.h"

namespace heddle {
namespace {

constexpr size_t mostLines = 16;

std::vector<std::string> readSample(const std::filesystem::path &path) {
  std::vector<std::string> lines;
  LineReader reader(path);
  for (std::string line; lines.size() < mostLines && reader.read(line);)
    if (!llvm::StringRef(line).trim().empty())
      lines.push_back(line);
  if (lines.empty())
    throw Error("--text: {} has no text", path.string());
  return lines;
}

/// For a model that has no tokenizer.
Pairs randomSample(const ModelInfo &info) {
  std::vector<std::pair<int, int>> lengths = {{9, 12}, {5, 3}, {1, 1}, {21, 18}, {14, 25}};
  for (auto &[source, target] : lengths) {
    source = static_cast<int>(std::min<int64_t>(source, info.maxLength));
    target = static_cast<int>(std::min<int64_t>(target, info.maxLength));
  }
  const int64_t source = info.sourceVocabulary != 0 ? info.sourceVocabulary : INT_MAX;
  return Pairs::random(lengths, static_cast<int>(std::min(source, info.targetVocabulary)));
}

/// Compiles each form of the model when a check first needs it.
class Examination {
public:
  Examination(Build &job, const CheckFlags &flags, Reporter &reporter)
      : job(job), flags(flags), reporter(reporter) {}

  bool run(std::vector<std::string> lines) {
    const bool askedForInt8 = job.options.precision == Precision::Int8;
    avoidRoundingDamage(job, reporter);
    if (lines.empty() && !job.model.tokenizer.empty())
      lines = sampleSentences();
    const Pairs pairs = lines.empty() ? randomSample(ModelInfo::read(*job.model.module))
                                      : translateSample(exact().model, lines);
    // The reference interpreter is slow, and finite differences take many passes.
    const Pairs few = pairs.first(4), fewer = pairs.first(2);
    const Precision precision = job.options.precision;

    if (wants("reference")) {
      // What is wrong here would be wrong in every other check.
      if (!report("compiled against reference", checkLogits(job.model, exact(), few)))
        return false;
      report("each kernel against reference", checkKernels(asBuilt(), few));
    }
    if (wants("cache"))
      report("cached against full", checkDecoding(asBuilt(), few));
    if (const std::string name = precision == Precision::Int4 ? "int4" : "int8";
        wants(name) && precision != Precision::F32)
      report(name + " against f32",
             checkQuantization(job.model, asBuilt(), exact(), pairs, precision));
    else if (wants("int8") && askedForInt8)
      report("int8 against f32", {"a build leaves all of this model in f32"});
    compiled.clear();
    if (wants("gradients"))
      report("gradients against differences", checkGradients(job.model, job.options, fewer));
    return passed;
  }

private:
  [[nodiscard]] bool wants(std::string_view check) const {
    return flags.only.empty() || llvm::is_contained(flags.only, check);
  }

  const CompiledModel &in(Precision precision) {
    CompileOptions options = job.options;
    options.precision = precision;
    return compiled.try_emplace(precision, job.model, options).first->second;
  }
  const CompiledModel &exact() { return in(Precision::F32); }
  const CompiledModel &asBuilt() { return in(job.options.precision); }

  bool report(std::string_view title, const Verdict &verdict) {
    reporter.clear();
    printResult(fmt::format("{:<8}{}: {}\n", verdict.fault.empty() ? "ok" : "FAILED", title,
                            verdict.summary));
    if (!verdict.fault.empty())
      printResult(fmt::format("{:<8}{}\n", "", verdict.fault));
    passed = passed && verdict.fault.empty();
    return verdict.fault.empty();
  }

  Build &job;
  const CheckFlags &flags;
  Reporter &reporter;
  std::map<Precision, CompiledModel> compiled;
  bool passed = true;
};

} // namespace

bool check(BuildFlags flags, const CheckFlags &checks, Reporter &reporter) {
  if (!platformNamed(flags.target).isHost())
    throw Error("--target {} is for another machine, so its code cannot run here", flags.target);
  for (const char *precision : {"int8", "int4"})
    if (flags.precision != precision && llvm::is_contained(checks.only, precision))
      throw Error("--only {} has nothing to check with --precision {}", precision, flags.precision);
  std::vector<std::string> lines;
  if (!checks.text.empty())
    lines = readSample(checks.text);
  Build job(withAnyWeights(std::move(flags)), reporter);
  bool passed = false;
  runtime::runOnOwnStack(
      [&] { passed = Examination(job, checks, reporter).run(std::move(lines)); });
  return passed;
}

} // namespace heddle
