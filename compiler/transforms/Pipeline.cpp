#include "compiler/transforms/Passes.h"

#include <mlir/Dialect/Func/Transforms/Passes.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>
#include <mlir/Transforms/Passes.h>

namespace heddle {
namespace {

#define GEN_PASS_REGISTRATION
#include "compiler/transforms/Passes.h.inc"

void simplify(mlir::OpPassManager &passes, const PipelineOptions &options) {
  passes.addPass(mlir::createCSEPass());
  // Canonicalisation merges maps, which is a kind of fusion.
  if (options.fuse)
    passes.addPass(mlir::createCanonicalizerPass());
}

} // namespace

void buildPipeline(mlir::OpPassManager &passes, const PipelineOptions &options) {
  // What to compute.
  if (options.train) {
    passes.addPass(createDeriveTraining());
    passes.addPass(createApplyAdapters());
  }
  passes.addPass(createDisableDropout());
  simplify(passes, options);
  if (options.train)
    passes.addPass(createDifferentiate());
  if (options.attentionMaps)
    passes.addPass(createDeriveAttentionMaps());
  if (options.quantize)
    passes.addPass(createRoundCachesToBf16());
  passes.addPass(createDeriveDecoder({.keepForward = options.keepForward}));

  // In which precision and layout, and how much of it ahead of time.
  if (options.quantize)
    passes.addPass(createQuantize());
  simplify(passes, options);
  if (options.int16Training)
    passes.addPass(createQuantizeTraining());
  // Some derivatives become equal only once they are simplified, such as those of f(x + b) by x and
  // by b, so a second round finds more to share.
  simplify(passes, options);
  passes.addPass(createPackWeights());
  passes.addPass(createHoistConstants());

  // In which kernels, and where.
  passes.addPass(createFuse({.oneOpPerKernel = !options.fuse}));
  if (options.train)
    passes.addPass(createBlockLogits(options.logits));
  passes.addPass(mlir::func::createDuplicateFunctionEliminationPass());
  passes.addPass(createPlanMemory({.keepValues = options.keepValues}));
}

void registerHeddlePasses() {
  registerPasses();
  const mlir::PassPipelineRegistration<> lower(
      "lower", "Run the whole pipeline, in int8",
      [](mlir::OpPassManager &passes) { buildPipeline(passes, {}); });
  const mlir::PassPipelineRegistration<> lowerTrainer(
      "lower-trainer", "Run the whole pipeline for a trainer",
      [](mlir::OpPassManager &passes) { buildPipeline(passes, {.train = true}); });
}

} // namespace heddle
