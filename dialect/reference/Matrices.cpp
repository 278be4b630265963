// The ops that look up, reduce or rearrange elements.
#include "dialect/reference/Semantics.h"

#include <numeric>

using namespace mlir;

namespace heddle::reference {

static Matrix fieldOf(const std::vector<Token> &tokens, int Token::*field) {
  return Matrix::of(std::ssize(tokens), 1, [&](int64_t r, int64_t) { return tokens[r].*field; });
}

static Matrix evaluate(TokensOp op, const Values &values) {
  return fieldOf(values.tokens(op.getSequences()), &Token::id);
}

static Matrix evaluate(PositionsOp op, const Values &values) {
  return fieldOf(values.tokens(op.getSequences()), &Token::position);
}

static Matrix evaluate(EmbedOp op, const Values &values) {
  const Matrix &table = values[op.getTable()], &indices = values[op.getIndices()];
  return Matrix::of(indices.height, table.width, [&](int64_t r, int64_t c) {
    return table(indexInto(table.height, indices(r, 0)), c);
  });
}

static double reduce(Reduction kind, std::span<const float> elements) {
  if (kind == Reduction::Sum)
    return std::accumulate(elements.begin(), elements.end(), 0.0);
  return kind == Reduction::Max ? std::ranges::max(elements) : std::ranges::min(elements);
}

static Matrix evaluate(ReduceOp op, const Values &values) {
  const Matrix &x = values[op.getInput()];
  return Matrix::of(x.height, 1,
                    [&](int64_t r, int64_t) { return reduce(op.getKind(), x.row(r)); });
}

static Matrix evaluate(ReduceGroupsOp op, const Values &values) {
  Matrix result = values[op.getInput()];
  for (size_t first = 0; first < result.elements.size(); first += op.getGroup()) {
    const auto group = std::span(result.elements).subspan(first, op.getGroup());
    std::ranges::fill(group, reduce(op.getKind(), group));
  }
  return result;
}

static Matrix evaluate(SliceOp op, const Values &values) {
  const Matrix &x = values[op.getInput()];
  const int64_t first = op.getFirstAttr().getInt();
  return Matrix::of(x.height, widthOf(op.getType()),
                    [&](int64_t r, int64_t c) { return x(r, first + c); });
}

static Matrix evaluate(PadOp op, const Values &values) {
  const Matrix &x = values[op.getInput()];
  Matrix result(x.height, widthOf(op.getType()));
  for (int64_t r = 0; r < x.height; r++)
    llvm::copy(x.row(r), &result(r, op.getFirstAttr().getInt()));
  return result;
}

static Matrix evaluate(ConcatOp op, const Values &values) {
  Matrix result(values[op.getInputs().front()].height, widthOf(op.getType()));
  float *next = result.elements.data();
  for (int64_t r = 0; r < result.height; r++)
    for (const Value input : op.getInputs())
      next = llvm::copy(values[input].row(r), next);
  return result;
}

static Matrix evaluate(TransposeOp op, const Values &values) {
  const Matrix &x = values[op.getInput()];
  return Matrix::of(x.width, x.height, [&](int64_t r, int64_t c) { return x(c, r); });
}

void defineMatricesOps(Semantics &semantics) {
  semantics.define<TokensOp>(evaluate);
  semantics.define<PositionsOp>(evaluate);
  semantics.define<EmbedOp>(evaluate);
  semantics.define<ReduceOp>(evaluate);
  semantics.define<ReduceGroupsOp>(evaluate);
  semantics.define<SliceOp>(evaluate);
  semantics.define<PadOp>(evaluate);
  semantics.define<ConcatOp>(evaluate);
  semantics.define<TransposeOp>(evaluate);
}

} // namespace heddle::reference
