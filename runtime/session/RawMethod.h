#pragma once

#include "runtime/session/FrameTokens.h"
#include "runtime/session/Method.h"
#include "runtime/tokenizer/Tokenizer.h"

namespace heddle::runtime {

/// The usual recipe: tokenize the line, search once, detokenize. It protects no spans.
class RawMethod final : public Method {
public:
  RawMethod(const heddle_program &program, Tokenizer tokenizer, bool keepsLineBreaks = false)
      : program(program), tokenizer(std::move(tokenizer)), frame(program, this->tokenizer),
        keepsLineBreaks(keepsLineBreaks) {}

  [[nodiscard]] Plan plan(const Segment &segment) const override;

private:
  [[nodiscard]] Passage conclude(const Sequence &source, const Outcome &outcome) const;
  [[nodiscard]] Alternative spell(const Hypothesis &hypothesis) const;

  const heddle_program &program;
  Tokenizer tokenizer;
  FrameTokens frame;
  bool keepsLineBreaks;
};

} // namespace heddle::runtime
