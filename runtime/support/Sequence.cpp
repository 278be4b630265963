#include "runtime/support/Sequence.h"

#include "runtime/support/Error.h"

namespace heddle::runtime {

const heddle_task &taskOf(const heddle_program &program) {
  static constexpr heddle_task plain = [] {
    heddle_task task{};
    task.input = HEDDLE_INPUT_TOKEN_IDS;
    task.translates = 1;
    task.added_characters = "";
    task.generation = noRules;
    return task;
  }();
  return program.task != nullptr ? *program.task : plain;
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
