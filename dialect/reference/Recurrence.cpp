// The ops that read a neighbouring token.
#include "dialect/reference/Semantics.h"

namespace heddle::reference {

/// The row or slot of the token before `token`, or with `reverse` after it, if there is one.
template <class Op>
static std::optional<int> neighbourOf(const Token &token, Op op) {
  const std::vector<int> &sequence = token.keys.at(static_cast<size_t>(sideOf(op.getType())));
  const int position = token.position + (op.getReverse() ? 1 : -1);
  if (position < 0 || position >= std::ssize(sequence))
    return std::nullopt;
  return sequence[position];
}

static Matrix evaluate(ShiftOp op, const Values &values) {
  const std::vector<Token> &tokens = values.tokens(op.getSequences());
  const Matrix &x = values[op.getInput()];
  return Matrix::of(std::ssize(tokens), x.width, [&](int64_t r, int64_t c) {
    const std::optional<int> neighbour = neighbourOf(tokens[r], op);
    return neighbour ? x(*neighbour, c) : 0;
  });
}

static Matrix evaluate(ScanOp op, const Values &values) {
  const Matrix &decay = values[op.getDecay()];
  Matrix state = values[op.getInput()];
  for (const Token &first : values.tokens(op.getSequences())) {
    if (first.position != 0)
      continue;
    std::vector<int> rows = first.keys.at(static_cast<size_t>(sideOf(op.getType())));
    if (op.getReverse())
      std::ranges::reverse(rows);
    for (size_t i = 1; i < rows.size(); i++)
      for (int64_t c = 0; c < state.width; c++)
        state(rows[i], c) += decay(rows[i], c) * state(rows[i - 1], c);
  }
  return state;
}

void defineRecurrenceOps(Semantics &semantics) {
  semantics.define<ShiftOp>(evaluate);
  semantics.define<ScanOp>(evaluate);
}

} // namespace heddle::reference
