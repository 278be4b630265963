#include "runtime/session/FrameTokens.h"

#include <algorithm>

namespace heddle::runtime {

FrameTokens::FrameTokens(const heddle_program &program, const Tokenizer &tokenizer) {
  if (hasSource(program) || !tokenizer.hasPrompt(program.end_token))
    return;
  // The frame is what two prompts have in common. Their texts begin as most sentences do.
  const bool readsIds = program.tokenizer.size == 0;
  opening = closing = tokenizer.encode(readsIds ? "1" : "A");
  const auto [before, after] = measure(tokenizer.encode(readsIds ? "2" : "B"));
  opening.resize(before);
  closing.erase(closing.begin(), closing.end() - after);
}

FrameLength FrameTokens::measure(std::span<const Token> prompt) const {
  const auto text = std::ranges::mismatch(prompt, opening).in1;
  const auto afterText =
      std::mismatch(prompt.rbegin(), std::reverse_iterator(text), closing.rbegin(), closing.rend());
  return {.before = static_cast<int>(text - prompt.begin()),
          .after = static_cast<int>(afterText.first - prompt.rbegin())};
}

} // namespace heddle::runtime
