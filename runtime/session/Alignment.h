// What a model's attention from its translation to its source says about their words.
#pragma once

#include "runtime/support/Sequence.h"
#include "runtime/text/WordLinks.h"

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
