#include "runtime/support/Sequence.h"

#include "runtime/support/Error.h"

namespace heddle::runtime {

const heddle_generation &generationOf(const heddle_program &program) {
  static constexpr heddle_generation none = [] {
    heddle_generation rules{};
    rules.first_token = rules.last_token = noToken;
    rules.length_penalty = rules.repetition_penalty = 1;
    return rules;
  }();
  return program.generation != nullptr ? *program.generation : none;
}

void checkSequence(const heddle_program &program, heddle_domain side,
                   std::span<const Token> tokens) {
  if (tokens.empty())
    throw Error("a sequence needs at least one token");
  if (std::ssize(tokens) > program.max_length)
    throw Error("too long: {} tokens, and the model has positions for at most {}", tokens.size(),
                program.max_length);
  for (const Token token : tokens)
    if (token < 0 || token >= program.vocabulary[side])
      throw Error("token id {} is outside the model's vocabulary, 0 to {}", token,
                  program.vocabulary[side] - 1);
}

} // namespace heddle::runtime
