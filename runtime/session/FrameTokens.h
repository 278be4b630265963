#pragma once

#include "runtime/search/Search.h"
#include "runtime/tokenizer/Tokenizer.h"

namespace heddle::runtime {

/// The tokens that a pair's prompts begin and end with, whatever their text. It has none for a
/// model that has a source, or whose prompts are bare.
class FrameTokens {
public:
  FrameTokens(const heddle_program &program, const Tokenizer &tokenizer);

  [[nodiscard]] bool empty() const { return opening.empty() && closing.empty(); }
  /// How many of them `prompt` has. A token that reaches from the frame into the text is the
  /// text's.
  [[nodiscard]] FrameLength measure(std::span<const Token> prompt) const;

private:
  Sequence opening, closing;
};

} // namespace heddle::runtime
