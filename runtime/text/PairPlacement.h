#pragma once

#include "runtime/text/MarkedLine.h"
#include "runtime/text/WordLinks.h"

namespace heddle::runtime {

/// A mark, and the index of the character that it comes before.
struct PlacedMark {
  const Mark *mark;
  std::size_t index;
};

struct PlacedPairs {
  /// In order, and well nested.
  std::vector<PlacedMark> ends;
  /// Whether a pair is empty, as the translation has too few words.
  bool lostWords = false;
};

/// Puts the pairs among a sentence's `marks` around the words that translate their own. A pair that
/// begins or ends outside the sentence reaches to that edge of the translation.
PlacedPairs placePairs(std::span<const PlacedMark> marks, const WordLinks &links);

} // namespace heddle::runtime
