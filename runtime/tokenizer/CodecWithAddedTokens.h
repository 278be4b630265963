#pragma once

#include "runtime/tokenizer/Codec.h"
#include "runtime/tokenizer/TokenizerTables.h"

namespace heddle::runtime {

/// Extends `base` to read the added tokens of `lexicon`, as transformers does: it finds them in the
/// text first, the leftmost and then the longest, and has `base` encode each stretch between them
/// as a text of its own.
std::unique_ptr<Codec> withAddedTokens(std::unique_ptr<Codec> base, const Lexicon &lexicon);

} // namespace heddle::runtime
