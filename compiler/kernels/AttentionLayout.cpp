#include "compiler/kernels/AttentionLayout.h"
#include "compiler/kernels/Math.h"
#include "compiler/kernels/Scalars.h"
#include "dialect/ir/ModelInfo.h"
#include "dialect/ir/Noise.h"
#include "runtime/Program.h"

#include <numeric>

using Halide::Expr;

namespace heddle {

static_assert(ModelInfo::lengthLimit <= noiseColumnsPerHead);

AttentionLayout::AttentionLayout(AttendingOpInterface op, Interface &interface, Order order,
                                 Rows rows, mlir::Value sequences)
    : op(op), interface(interface), order(order), rows(rows), sequences(sequences),
      heads(static_cast<int>(op.getHeads())),
      headsPerGroup(static_cast<int>(op.getHeads() / op.getKeyValueHeads())),
      maxLength(static_cast<int>(ModelInfo::read(op->getParentOfType<mlir::ModuleOp>()).maxLength)),
      window(static_cast<int>(op.getWindow())),
      position(interface.field(sequences, offsetof(heddle_row, position), row)),
      oldest(oldestSeenFrom(position)),
      count(span(innerOperand(), offsetof(heddle_span, count), row)), skipped(0) {
  if (op.getCausal() && rows == Rows::Queries) {
    count = min(count, position + 1);
  } else if (op.getCausal()) {
    skipped = position;
    count = count - skipped;
  }
}

Expr AttentionLayout::oldestSeenFrom(const Expr &rowPosition) const {
  return window > 0 && rows == Rows::Queries ? max(rowPosition + 1 - window, 0) : 0;
}

void AttentionLayout::limit(Halide::RDom &loop, const Expr &index, const Expr &first,
                            const Expr &end) {
  loop.where(index >= first);
  loop.where(index < end);
}

AttentionLayout::DotSplit AttentionLayout::splitOf(mlir::Value matrix, int width) const {
  const bool isBf16 = cast<mlir::ShapedType>(matrix.getType()).getElementType().isBF16();
  const int planes = order.readsTwoColumns && isBf16 && width % 2 == 0 ? 2 : 1;
  const int parts = std::gcd(width / planes, order.dotParts);
  return {planes, parts, width / planes / parts};
}

Expr AttentionLayout::span(mlir::Value matrix, size_t field, const Expr &at) {
  const auto side = static_cast<size_t>(sideOf(matrix.getType()));
  return interface.field(sequences, offsetof(heddle_row, keys) + side * sizeof(heddle_span) + field,
                         at);
}

mlir::Value AttentionLayout::innerOperand() {
  return rows == Rows::Queries ? op.getKey() : op.getQuery();
}

Expr AttentionLayout::innerRow(const Expr &index) {
  const Expr list = span(innerOperand(), offsetof(heddle_span, first), row);
  return interface.within(innerOperand().getType(),
                          interface.entry(sequences, list + skipped + index));
}

Expr AttentionLayout::currentQuery() {
  return rows == Rows::Queries ? pair.row : innerRow(min(pair.index, count - 1));
}

// A key in a prefix that several sequences share lists the queries of them all, so a query's place
// in a key's list need not be its position.
Expr AttentionLayout::queryPosition() {
  return rows == Rows::Queries
             ? pair.position
             : interface.field(op.getSequences(), offsetof(heddle_row, position), currentQuery());
}

Expr AttentionLayout::keyPosition() const {
  return rows == Rows::Queries ? pair.index : pair.position;
}

Expr AttentionLayout::apply(mlir::Region &region) {
  return translate(region,
                   {pair.dot, Halide::cast<float>(block), Halide::cast<float>(queryPosition()),
                    Halide::cast<float>(keyPosition())},
                   interface);
}

// A mask may be the lowest float there is, and must still count for more than the padding does.
Expr AttentionLayout::boundedScore() {
  constexpr float lowestScore = -1e38F;
  const Expr score = apply(op.getScore());
  return select(score < lowestScore, lowestScore, score);
}

Expr AttentionLayout::maskedLogit() {
  return select(pair.exists, boundedScore(), identityOf(Reduction::Max));
}

Expr AttentionLayout::softmaxWeight(mlir::Value peak, mlir::Value total) {
  const Expr weight = elementary::exp(boundedScore() - statistic(peak)) / statistic(total);
  // A key's list goes on past its window, while a query's inner tokens are all within it.
  return window > 0 && rows == Rows::Keys
             ? select(queryPosition() - keyPosition() < window, weight, 0.0F)
             : weight;
}

Expr AttentionLayout::dropped(const Expr &x) {
  if (!op.getSite())
    return x;
  return drop(x, interface.field(op.getSequences(), offsetof(heddle_row, noise), currentQuery()),
              interface.scalar(op.getSite()), block * noiseColumnsPerHead + keyPosition(),
              op.getDropout());
}

Expr AttentionLayout::statistic(mlir::Value matrix) {
  return interface.matrix(matrix)(block, currentQuery());
}

} // namespace heddle
