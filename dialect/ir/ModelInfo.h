#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <string>
#include <vector>

namespace heddle {

/// How a model's makers want it searched: see `heddle_generation` in runtime/Program.h.
struct Generation {
  int64_t wholeLines = 0, barePrompts = 0;
  int64_t firstToken = -1, lastToken = -1;
  int64_t minLength = 0, maxLength = 0, minNewTokens = 0, maxNewTokens = 0;
  int64_t noRepeatNgram = 0;
  int64_t beamSize = 0, stopping = 0, renormalizing = 0;
  double lengthPenalty = 1, repetitionPenalty = 1;
  /// Sequences of tokens, each followed by -1.
  std::vector<int64_t> banned;

  bool operator==(const Generation &) const = default;
};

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
  /// Groups of parameter names that a checkpoint may store once.
  std::vector<std::vector<std::string>> tied;
  /// Tensors that a checkpoint may hold unused.
  std::vector<std::string> ignored;
  /// Weights that stay in f32 when the rest are quantised: each is a parameter's name or a scope,
  /// with the shell's wildcards.
  std::vector<std::string> exact;
  Generation generation;

  /// Absent attributes take the defaults above.
  static ModelInfo read(mlir::ModuleOp module);
  void write(mlir::ModuleOp module) const;
};

} // namespace heddle
