#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

/// What the compiler tells a trainer about the weights that it starts from.
struct Origin {
  /// A parameter that has `width` values for each token, and has got more tokens than `tokens`.
  struct Grown {
    std::string parameter;
    std::int64_t tokens = 0, width = 0;
  };

  /// Whether they were learnt, and so are worth comparing with.
  bool pretrained = false;
  /// What suits the model's family. The rate is 0 if it has none.
  double learningRate = 0, labelSmoothing = 0;
  /// If the vocabulary has been repaired: the tokenizer from before, and what has grown since.
  std::string tokenizer = {};
  std::vector<Grown> grown = {};
  /// Whether the frozen ones are the base of an adapter, and so are no part of what a run stores.
  bool isAdapter = false;

  [[nodiscard]] std::string pack() const;
  /// No bytes are the defaults.
  static Origin unpack(std::string_view bytes);
};

} // namespace heddle
