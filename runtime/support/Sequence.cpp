#include "runtime/support/Sequence.h"

#include "runtime/support/Error.h"

#include <algorithm>
#include <cmath>

namespace heddle::runtime {

int outputCount(const heddle_program &program) {
  const std::int64_t kept = program.output_tokens.count;
  return static_cast<int>(kept > 0 ? kept : program.vocabulary[HEDDLE_TARGET]);
}

int columnOf(const heddle_program &program, Token token) {
  const std::span kept = asSpan(program.output_tokens);
  if (kept.empty())
    return token;
  const auto found = std::ranges::lower_bound(kept, token);
  return found != kept.end() && *found == token ? static_cast<int>(found - kept.begin()) : -1;
}

void spreadLogits(const heddle_program &program, std::span<float> row) {
  const std::span kept = asSpan(program.output_tokens);
  if (kept.empty())
    return;
  // No token is below its column, so from the back nothing is overwritten before it has moved.
  std::size_t left = kept.size();
  for (auto token = static_cast<Token>(row.size()) - 1; token >= 0; --token)
    row[token] = left > 0 && kept[left - 1] == token ? row[--left] : -INFINITY;
}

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
