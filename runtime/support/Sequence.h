#pragma once

#include "runtime/Program.h"

#include <cstdint>
#include <span>
#include <vector>

namespace heddle::runtime {

using Token = std::int32_t;
using Sequence = std::vector<Token>;
/// A row of a cache.
using Slot = std::int32_t;

constexpr Token noToken = -1;
constexpr Slot noSlot = -1;

/// A model without a source continues a prompt, which is the beginning of its target.
inline bool hasSource(const heddle_program &program) {
  return program.vocabulary[HEDDLE_SOURCE] > 0;
}
inline heddle_domain inputSide(const heddle_program &program) {
  return hasSource(program) ? HEDDLE_SOURCE : HEDDLE_TARGET;
}

inline std::span<const Token> asSpan(heddle_token_list list) {
  return {list.ids, static_cast<std::size_t>(list.count)};
}

/// How many logits generated code gives for a row: one for each token that the model can write.
int outputCount(const heddle_program &program);
/// Which of them is that of `token`. For noToken, and a token that it cannot write, this is -1.
int columnOf(const heddle_program &program, Token token);
/// Takes a row that has room for the target vocabulary and begins with those logits, and moves each
/// to its token's place. The other tokens get minus infinity.
void spreadLogits(const heddle_program &program, std::span<float> row);

/// The search settings of a model that states none.
inline constexpr heddle_generation noRules = [] {
  heddle_generation rules{};
  rules.first_token = rules.last_token = noToken;
  rules.length_penalty = rules.repetition_penalty = 1;
  return rules;
}();

const heddle_task &taskOf(const heddle_program &program);
inline const heddle_generation &generationOf(const heddle_program &program) {
  return taskOf(program).generation;
}

/// Throws Error unless `tokens` can be a sequence on that side of `program`. Generated code checks
/// nothing, so all tokens from outside pass through here.
void checkSequence(const heddle_program &program, heddle_domain side,
                   std::span<const Token> tokens);

} // namespace heddle::runtime
