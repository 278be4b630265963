// Byte-pair encoding.
#pragma once

#include "runtime/tokenizer/TokenizerTables.h"

#include <tuple>
#include <vector>

namespace heddle::runtime {

/// Merges one word after another, in memory that it reuses.
class Merger {
public:
  explicit Merger(std::span<const Merge> merges) : merges(merges) {}

  /// Takes `tokens` from `begin` on for a word. It merges the word's pair of the lowest rank, the
  /// leftmost of equals, until none is left.
  void mergeFrom(std::size_t begin, Sequence &tokens);

private:
  std::span<const Merge> merges;
  /// A word may be a whole line, so its tokens are a linked list and its pairs wait in a heap, each
  /// as its rank, the place of its left token and its merge.
  std::vector<int> next, previous;
  std::vector<std::tuple<std::int32_t, int, const Merge *>> pairs;
};

} // namespace heddle::runtime
