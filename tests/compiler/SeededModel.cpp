#include "tests/compiler/SeededModel.h"

#include "compiler/target/Isa.h"
#include "dialect/ops/Ops.h"
#include "dialect/reference/Interpreter.h"
#include "frontend/dsl/Trace.h"
#include "frontend/load/BindWeights.h"
#include "frontend/load/LoadModel.h"
#include "runtime/exec/Isa.h"
#include "runtime/support/Error.h"
#include "runtime/support/Scratch.h"

#include <mlir/Pass/PassManager.h>

namespace heddle::testing {

CompileOptions optionsFor(Precision precision, const std::vector<std::string> &isas) {
  CompileOptions options;
  options.precision = precision;
  options.isas = isas;
  options.resources = HEDDLE_RESOURCES;
  return options;
}

void compileProgram(LoadedModel &model, Precision precision, const std::vector<std::string> &isas,
                    bool checked, const std::filesystem::path &path, Artifact artifact) {
  CompileOptions options = optionsFor(precision, isas);
  options.artifact = artifact;
  options.checked = checked;
  // A checked program is for this process to load.
  if (const char *target = std::getenv("HEDDLE_TEST_TARGET"); target != nullptr && !checked)
    options.target = target;
  if (isaNamed(isas.front()).isWasm())
    options.extraObjects = {options.resources / "../../wasm32/bin/libheddle_wasm_checks.a"};
  if (const char *folder = std::getenv("HEDDLE_KEEP_IR"))
    options.keepIr = folder;
  compile(model, options, path);
}

std::vector<std::string> runnableIsas() {
  std::vector<std::string> isas = isasFor("portable", "cpu");
  std::erase_if(isas, [](const std::string &isa) { return !runtime::cpuSupports(isa); });
  return isas;
}

SeededModel::SeededModel(Definition definition, const std::map<std::string, std::string> &options)
    : module(trace(context, definition, nlohmann::json::object(), options)) {
  module->walk([](ParameterOp op) {
    if (op.getDeviation().isZero())
      op.setDeviation(llvm::APFloat(0.1));
  });
  weights = seedWeights(*module, 1);
}

SeededModel::SeededModel(const std::filesystem::path &folder) {
  LoadedModel loaded = loadModel(context, folder, {});
  module = std::move(loaded.module);
  weights = std::move(loaded.weights);
}

LoadedModel SeededModel::model() const {
  LoadedModel copy;
  copy.module = module.get().clone();
  copy.weights = weights;
  return copy;
}

static LoadedModel runPipeline(LoadedModel model, const PipelineOptions &options) {
  mlir::PassManager passes(model.module->getContext());
  buildPipeline(passes, options);
  if (failed(passes.run(*model.module)))
    throw Error("the pipeline failed");
  return model;
}

LoadedModel SeededModel::lowered(Precision precision) const {
  LoadedModel copy = model();
  if (precision == Precision::Int4)
    chooseFormat(*copy.module, int4Format());
  return runPipeline(std::move(copy),
                     {.quantize = precision != Precision::F32, .keepForward = true});
}

LoadedModel SeededModel::loweredTrainer() const { return runPipeline(model(), {.train = true}); }

LoadedProgram SeededModel::compile(Precision precision, const std::vector<std::string> &isas,
                                   Artifact artifact) const {
  const Scratch scratch;
  LoadedModel copy = model();
  compileProgram(copy, precision, isas, /*checked=*/true, scratch.file("program.so"), artifact);
  return LoadedProgram(scratch.file("program.so"));
}

Matrix SeededModel::logits(const Pairs &pairs, Precision precision) const {
  const LoadedModel copy = precision == Precision::F32 ? model() : lowered(precision);
  return reference::Interpreter(*copy.module, weights)
      .run(Role::Forward, reference::Batch::of(pairs.sources, pairs.targets))
      .front();
}

} // namespace heddle::testing
