// The built-in definitions.
#pragma once

#include <heddle/model.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace heddle {

/// What a model is given at a time, unless it is built for a language pair and so translates.
enum class Reads : std::uint8_t {
  Sentences,
  Lines,
  /// Lines that each begin with the prefix of a task, which a second sentence would lack.
  PrefixedLines,
};

struct Family {
  /// As in config.json.
  std::string_view modelType;
  Definition definition;
  /// For a config that gives none. Without this, the start token is `bos_token_id` or the end
  /// token.
  std::optional<int> startToken;
  int endToken;
  Reads reads;
  /// For fine-tuning. T5's weights are far larger than the others', and so are the steps that move
  /// them. A model keeps the smoothing that it was trained with, or its first steps would go into
  /// recalibrating.
  double learningRate, labelSmoothing;
  /// A tied tensor that this family's converter left at its random initial values in published
  /// files. If another of its group is stored, that one is the trained one.
  std::string_view staleTensor = {};
};

/// Throws Error, which lists the known ones.
const Family &findFamily(std::string_view modelType);

} // namespace heddle
