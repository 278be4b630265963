// Byte-pair encoding.
#pragma once

#include "runtime/support/Unicode.h"
#include "runtime/tokenizer/TokenizerTables.h"

namespace heddle::runtime {

/// Merges the pair of the lowest rank in `word`, the leftmost of equals, until none is left, and
/// appends the result to `tokens`.
void appendMerged(Sequence word, std::span<const Merge> merges, Sequence &tokens);

/// The length of the word that `text`, which is not empty, begins with, as byte-level BPE has it:
///
///     's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
std::size_t firstWordLength(Text text);

} // namespace heddle::runtime
