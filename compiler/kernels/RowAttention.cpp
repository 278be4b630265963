#include "compiler/kernels/RowAttention.h"
#include "compiler/kernels/Math.h"
#include "compiler/lowering/Internals.h"

#include <numeric>

using Halide::Expr;
using Halide::Func;
using Halide::RDom;

namespace heddle {

RowAttention::RowAttention(AttendingOpInterface op, Interface &interface, Blocking blocking,
                           Rows rows, mlir::Value sequences)
    : AttentionLayout(op, interface, blocking.order, rows, sequences),
      blockSize(blocking.order.softmaxParts), widestStrip(blocking.strip) {
  visible = RDom(0, (maxLength + blockSize - 1) / blockSize, "visible");
  limit(visible, visible, oldest / blockSize, (count + blockSize - 1) / blockSize);
  scores = dots("score", op.getQuery(), op.getKey());
  const Expr index = visible * blockSize + lane;
  pair = {.row = row,
          .position = position,
          .index = index,
          .exists = index >= oldest && index < count,
          .dot = current(scores.total)};
}

Expr RowAttention::innerRowOfNext(const Expr &index) {
  const Expr next = min(row + 1, interface.rows - 1);
  return replaceVariables(innerRow(min(index, count - 1)), {{row.name(), next}});
}

Expr RowAttention::fetch(mlir::Value matrix, const Expr &inner, const Expr &index, int parts) {
  if (!isCache(matrix.getType()))
    return 0.0F;
  const int width = static_cast<int>(widthOf(matrix)) / (heads / headsPerGroup);
  const int columns = (width + parts - 1) / parts;
  return interface.prefetch(matrix, block / headsPerGroup * width + index * columns, columns,
                            inner);
}

Expr RowAttention::read(mlir::Value matrix, int planes, const Expr &word, const Expr &plane,
                        const Expr &inner) {
  const Halide::ImageParam elements = interface.matrix(matrix);
  if (planes == 1)
    return elementary::toFloat(elements(word, inner));
  const Expr both = Halide::concat_bits({elements(2 * word, inner), elements(2 * word + 1, inner)});
  return Halide::reinterpret<float>(select(plane == 0, both << 16, both & Expr(0xffff0000U)));
}

RowAttention::Dots RowAttention::dots(const std::string &name, mlir::Value ofQueries,
                                      mlir::Value ofKeys) {
  const bool ownsQueries = rows == Rows::Queries;
  const mlir::Value own = ownsQueries ? ofQueries : ofKeys;
  const mlir::Value other = ownsQueries ? ofKeys : ofQueries;
  const int width = static_cast<int>(widthOf(ofQueries)) / heads;
  const DotSplit split = splitOf(other, width);
  const int planes = split.planes, parts = split.parts, words = width / planes;
  Dots d = {Func(name + "_own"),
            Func(name + "_parts"),
            Func(name),
            RDom(0, planes, 0, split.steps, "along"),
            RDom(0, parts, "across"),
            split};

  // The last block is filled with copies of the last inner token.
  const Expr inner = innerRow(min(innerBlock * blockSize + lane, count - 1));
  const Expr head = block, group = block / headsPerGroup, word = d.along.y * parts + part;
  d.own(column, plane, row) = interface.matrix(own)(planes * column + plane, row);
  // From -0, LLVM would leave a sum of two products, of which either might be the one fused.
  d.partial(part, lane, innerBlock, block, row) = abs(fetch(op.getValue(), inner));
  d.partial(part, lane, innerBlock, block, row) +=
      d.own((ownsQueries ? head : group) * words + word, d.along.x, row) *
      read(other, planes, (ownsQueries ? group : head) * words + word, d.along.x, inner);
  d.total(lane, innerBlock, block, row) = 0.0F;
  d.total(lane, innerBlock, block, row) += d.partial(d.across, lane, innerBlock, block, row);
  return d;
}

RowAttention::WeightedSum RowAttention::weightedSum(const std::string &name, const Func &weights,
                                                    int index, mlir::Value matrix) {
  // A query's head reads its group's columns; a key's sums over all heads of its group.
  const bool ofKeys = rows == Rows::Queries;
  const int width = static_cast<int>(widthOf(matrix)) / (ofKeys ? heads / headsPerGroup : heads);
  const int strip = std::gcd(width, widestStrip), planes = splitOf(matrix, width).planes;
  RDom tokens(0, maxLength, 0, ofKeys ? 1 : headsPerGroup, "inner");
  limit(tokens, tokens.x, oldest, count);
  const Expr head = ofKeys ? block : block * headsPerGroup + tokens.y;
  const Expr first = (ofKeys ? head / headsPerGroup : head) * (width / planes);
  const Halide::FuncRef weight = weights(tokens.x % blockSize, tokens.x / blockSize, head, row);
  Expr factor = weight.size() == 1 ? Expr(weight) : weight[index];
  if (!keysLieInRuns())
    factor += fetch(op.getKey(), innerRowOfNext(tokens.x), lane * planes / strip, width / strip);

  Func sum(name);
  sum(lane, plane, block, row) = 0.0F;
  sum(lane, plane, block, row) +=
      factor * read(matrix, planes, first + lane, plane, innerRow(tokens.x));
  return {sum, tokens, width, strip, planes};
}

Func RowAttention::stage(const std::string &name, const Halide::Tuple &values) {
  Func func(name);
  func(lane, innerBlock, block, row) = undefLike(values);
  current(func) = values;
  return func;
}

RowReduction RowAttention::reduceInner(Reduction kind, const Expr &element) {
  return reduceRow(kind, lane, blockSize, {block, row}, visible, element);
}

Halide::FuncRef RowAttention::current(const Func &func) const {
  return func(lane, visible, block, row);
}

Expr RowAttention::current(const RowReduction &reduction) const {
  return reduction.total(block, row);
}

Expr RowAttention::stored(const RowReduction &reduction) const { return current(reduction); }

Expr RowAttention::stored(const WeightedSum &weighted) const {
  return weighted.sum(lane / weighted.planes, lane % weighted.planes, block, row);
}

Func RowAttention::output(const std::string &name, const Halide::Tuple &values) const {
  Func func(name);
  func(lane, block, row) = values;
  return func;
}

Store RowAttention::storeHeads(const Expr &value, int width) {
  return store(interface, *this, output("heads", Halide::Tuple(value)), width, heads);
}

} // namespace heddle
