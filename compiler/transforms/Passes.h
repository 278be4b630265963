#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/Pass/Pass.h>

namespace heddle {

#define GEN_PASS_DECL
#include "compiler/transforms/Passes.h.inc"

struct PipelineOptions {
  bool quantize = true;
  bool keepForward = false;
  /// Derives a trainer's functions too.
  bool train = false;
  /// Has those functions multiply in 16-bit integers.
  bool int16Training = false;
  /// Gives each value memory of its own, so that all can be read after a call.
  bool keepValues = false;
  /// Without it, each op of the definition is a kernel of its own.
  bool fuse = true;
  BlockLogitsOptions logits = {};
  bool attentionMaps = false;
};

/// Adds the passes that take `@forward` to calls of kernels on planned memory.
void buildPipeline(mlir::OpPassManager &passes, const PipelineOptions &options);

/// Registers each pass, and the pipeline as `--lower` and `--lower-trainer`, for heddle-opt.
void registerHeddlePasses();

} // namespace heddle
