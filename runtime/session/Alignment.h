// What a model's attention from its translation to its source says about their words.
#pragma once

#include "runtime/support/Sequence.h"

#include <string>
#include <utility>
#include <vector>

namespace heddle::runtime {

class Tokenizer;

struct AttentionOptions {
  /// Among the attentions to the source, from 0. The last one mostly serves the choice of a word,
  /// so with -1 it is the one before.
  int layer = -1;
  /// Takes a token's attention from the step that reads it, not from the one that wrote it.
  bool late = false;
};

/// What one search was given, and the best that it found.
struct TokenPair {
  Sequence source, target;
};

/// One sentence's attention, as the mean of a layer's heads.
struct AttentionMap {
  /// The text of each token. Each side's add up to its sentence, as the model saw it.
  std::vector<std::string> source, target;
  /// [target][source]. What a row lacks of 1 went to the prefix, tags and the end token.
  std::vector<float> weights;

  [[nodiscard]] float at(std::size_t row, std::size_t column) const {
    return weights[(row * source.size()) + column];
  }
};

/// `weights` is [steps][pair.source], for the start token and as many of the target's as fit.
AttentionMap mapAttention(const Tokenizer &tokenizer, const TokenPair &pair,
                          std::span<const float> weights, bool late);

struct Alignment {
  /// A mark of punctuation is a word.
  std::vector<std::string> source, target;
  /// For each target word in turn, the source word that it attends to most, and itself.
  std::vector<std::pair<int, int>> pairs;
};

Alignment alignWords(const AttentionMap &map);

} // namespace heddle::runtime
