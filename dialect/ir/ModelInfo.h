#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <string>
#include <vector>

namespace heddle {

/// What a module says of its model besides the arithmetic. Kept in its `heddle.*` attributes, so
/// that text IR is complete.
struct ModelInfo {
  int64_t startToken = 0, endToken = 1;
  /// The most tokens in a sequence.
  int64_t maxLength = 1024;
  /// Kernels keep a score for each key on the stack, or in a GPU's shared memory.
  static constexpr int64_t lengthLimit = 8192;
  /// The source's is 0 if the model reads no source.
  int64_t sourceVocabulary = 0, targetVocabulary = 0;
  /// The token of each column of the logits, in rising order; or nothing if every token has one.
  std::vector<int32_t> outputTokens;
  /// Groups of parameter names that a checkpoint may store once.
  std::vector<std::vector<std::string>> tied;
  /// Tensors that a checkpoint may hold unused.
  std::vector<std::string> ignored;
  /// Weights that stay in f32 when the rest are quantised: each is a parameter's name or a scope,
  /// with the shell's wildcards.
  std::vector<std::string> exact;
  /// The format that the other weights are quantised to; or nothing, for the usual one.
  std::string weightFormat;

  /// Absent attributes take the defaults above.
  static ModelInfo read(mlir::ModuleOp module);
  void write(mlir::ModuleOp module) const;
};

} // namespace heddle
