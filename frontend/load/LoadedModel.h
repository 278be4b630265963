#pragma once

#include "dialect/ir/Weights.h"
#include "runtime/support/Task.h"
#include "runtime/training/store/Origin.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include <map>
#include <string>
#include <vector>

namespace heddle {

/// The bytes of some files, by name.
using FolderFiles = std::map<std::string, std::string>;

/// Where a model came from. What does not apply is empty.
struct Provenance {
  std::string model, weights, licence, revision, adapter;
  /// That of the default pair, as `--prompt` would give it.
  std::string prompt;
};

/// Everything that the compiler needs to know of a model, wherever it came from.
struct LoadedModel {
  /// Lines of "name: value" for people to read, as a translator's `--about` prints them.
  [[nodiscard]] std::string about() const;

  /// Holds `@forward`.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  Weights weights;
  /// A SentencePiece model, packed `runtime::TokenizerTables`, or nothing.
  std::string tokenizer;
  runtime::Task task{};
  Provenance provenance{};
  /// Changes whenever the values of `weights` may have.
  std::string weightsIdentity{};
  /// What a trainer writes beside the weights and the tokenizer.
  FolderFiles folder{};
  /// What a trainer should know of the weights that it starts from.
  Origin origin{};
};

} // namespace heddle
