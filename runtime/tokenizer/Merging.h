// Byte-pair encoding.
#pragma once

#include "runtime/support/Unicode.h"
#include "runtime/tokenizer/TokenizerTables.h"

namespace heddle::runtime {

/// Merges the pair of the lowest rank in `word`, the leftmost of equals, until none is left, and
/// appends the result to `tokens`.
void appendMerged(Sequence word, std::span<const Merge> merges, Sequence &tokens);

/// The length of the word that `text` begins with, as byte-level BPE cuts it. A word takes the one
/// space before it. The length is 0 only for an empty text.
std::size_t firstWordLength(Text text);

} // namespace heddle::runtime
