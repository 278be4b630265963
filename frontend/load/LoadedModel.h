#pragma once

#include "dialect/ir/Weights.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include <string>
#include <vector>

namespace heddle {

/// Everything that the compiler needs to know of a model, wherever it came from.
struct LoadedModel {
  /// Holds `@forward`.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  Weights weights;
  /// A SentencePiece model, packed `runtime::TokenizerTables`, or nothing.
  std::string tokenizer;
  /// Goes before each source text.
  std::string prefix;
  /// Lines of "name: value" for the translator's `--about`.
  std::string about;
  /// Changes whenever the values of `weights` may have.
  std::string weightsIdentity{};
  /// What a trainer writes beside the weights and the tokenizer: a MessagePack map of bytes by
  /// file name, or nothing.
  std::string folder{};
  /// What a trainer should know of the weights that it starts from: a packed Origin.
  std::string origin{};
};

} // namespace heddle
