#pragma once

#include "runtime/text/Words.h"

#include <span>
#include <string>

namespace heddle::runtime {

/// One sentence's attention from its translation to its source.
struct AttentionMap {
  /// The text of each token. Each side's add up to its sentence, as the model saw it.
  std::vector<std::string> source, target;
  /// [target][source]. What a row lacks of 1 went to the prefix, tags and the end token.
  std::vector<float> weights;

  [[nodiscard]] float at(std::size_t row, std::size_t column) const {
    return weights[(row * source.size()) + column];
  }
};

/// For each of a sentence's `tokens`, the index of its word among the `words` of `text`, or -1. The
/// model may have seen `text` with stand-ins, in another case, or with some words replaced.
std::vector<int> wordsOfTokens(std::span<const std::string> tokens, Text text,
                               std::span<const Range> words);

/// Which words of a source each word of its translation stands for. Both may have atoms.
class WordLinks {
public:
  /// Without `attention`, words are taken to have kept their order. The texts must outlive this.
  WordLinks(Text source, Text target, const AttentionMap *attention);

  /// How much of the target's word `row` comes from the source's words `columns`, from 0 to 1.
  [[nodiscard]] float share(std::size_t row, Range columns) const {
    const float *sum = &sums[row * (sourceWords.size() + 1)];
    return sum[columns.end] - sum[columns.begin];
  }

  Text source, target;
  std::vector<Range> sourceWords, targetWords;

private:
  /// For each row, the running sums of its weights, from 0 to 1.
  std::vector<float> sums;
};

} // namespace heddle::runtime
