// The format of the peft library's LoRA adapters: adapter_config.json, and the names of tensors.
#pragma once

#include "frontend/checkpoint/ModelFolder.h"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

/// What adapter_config.json says. A module is a layer of the model, such as
/// `model.layers.0.mlp.fc`.
struct PeftConfig {
  /// Throws Error for any adapter but a LoRA that can be merged into its base as that is published.
  /// `note` is told of settings that are unknown, and that peft would ignore too.
  static PeftConfig read(ModelFolder &folder, const std::function<void(std::string_view)> &note);
  /// The file for a new adapter, which has one rank and alpha, and saves no module whole.
  [[nodiscard]] std::string write() const;

  /// These two throw Error if a pattern is no regular expression.
  [[nodiscard]] int64_t rankOf(const std::string &module) const;
  /// What the product of the module's two factors is multiplied by.
  [[nodiscard]] double scaleOf(const std::string &module) const;

  /// A folder or a Hub id, and its revision. Either may be empty.
  std::string base = {}, revision = {};
  int64_t rank = 8;
  double alpha = 8;
  /// With rsLoRA, alpha is divided by the root of the rank, and not by the rank.
  bool rankStabilized = false;
  /// Regular expressions for the ends of modules' names, each with the value for those modules.
  using Patterns = std::vector<std::pair<std::string, double>>;
  Patterns rankPatterns = {}, alphaPatterns = {};
  /// The modules of which the adapter has a trained copy.
  std::vector<std::string> savedModules = {};

  // The rest is only written: peft needs it, but the tensors and the model say the same.
  std::vector<std::string> targetModules = {};
  bool hasSource = false;
  /// Whether the weights are stored as [inputs, outputs].
  bool transposed = false;
};

/// A tensor of an adapter, by what it is for.
struct PeftTensor {
  enum class Kind : std::uint8_t {
    /// The factors A and B of a product's update.
    Down,
    Up,
    /// The same for a table of embeddings, which has its inputs in rows.
    EmbeddingDown,
    EmbeddingUp,
    /// It takes the place of a tensor of the base.
    Whole
  };

  static PeftTensor parse(std::string_view name);
  [[nodiscard]] std::string name() const;

  Kind kind;
  /// The module that a factor updates, or the tensor that is replaced.
  std::string subject;
};

/// `name` without the leading parts, such as `model.`, that depend on which class of transformers
/// saved or loaded the model.
std::string_view withoutWrappers(std::string_view name);

/// The module that transformers loads the tensor `weight` of such a model into.
std::string moduleOf(std::string_view weight, std::string_view modelType);

} // namespace heddle
