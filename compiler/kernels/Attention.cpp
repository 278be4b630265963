#include "compiler/kernels/Attention.h"
#include "compiler/kernels/Math.h"
#include "compiler/kernels/Scalars.h"
#include "compiler/lowering/Internals.h"
#include "dialect/ir/ModelInfo.h"
#include "dialect/ir/Noise.h"
#include "runtime/Program.h"

#include <numeric>

using Halide::Expr;
using Halide::Func;
using Halide::RDom;
using Halide::Tuple;

namespace heddle {

static_assert(ModelInfo::lengthLimit <= noiseColumnsPerHead);

AttentionStages::AttentionStages(AttendingOpInterface op, Interface &interface, Blocking blocking,
                                 Rows rows, mlir::Value sequences)
    : blockSize(blocking.innerTokens),
      maxLength(static_cast<int>(ModelInfo::read(op->getParentOfType<mlir::ModuleOp>()).maxLength)),
      op(op), interface(interface), rows(rows), sequences(sequences),
      heads(static_cast<int>(op.getHeads())),
      headsPerGroup(static_cast<int>(op.getHeads() / op.getKeyValueHeads())),
      dotLanes(blocking.dotLanes), widestStrip(blocking.strip), skipped(0) {
  const mlir::Value inner = rows == Rows::Queries ? op.getKey() : op.getQuery();
  const size_t span = offsetof(heddle_row, keys) +
                      static_cast<size_t>(sideOf(inner.getType())) * sizeof(heddle_span);
  position = interface.field(sequences, offsetof(heddle_row, position), row);
  list = interface.field(sequences, span + offsetof(heddle_span, first), row);
  count = interface.field(sequences, span + offsetof(heddle_span, count), row);
  if (op.getCausal() && rows == Rows::Queries) {
    count = min(count, position + 1);
  } else if (op.getCausal()) {
    skipped = position;
    count = count - skipped;
  }
  visible = RDom(0, (maxLength + blockSize - 1) / blockSize, "visible");
  visible.where(visible < (count + blockSize - 1) / blockSize);
  scores = dots("score", op.getQuery(), op.getKey());
}

Expr AttentionStages::innerPosition(const Expr &index) const { return skipped + index; }

Expr AttentionStages::innerRow(const Expr &index) {
  const mlir::Value inner = rows == Rows::Queries ? op.getKey() : op.getQuery();
  return interface.within(inner.getType(), interface.entry(sequences, list + innerPosition(index)));
}

Expr AttentionStages::innerRowOfNext(const Expr &index) {
  const Expr next = min(row + 1, interface.rows - 1);
  return replaceVariables(innerRow(min(index, count - 1)), {{row.name(), next}});
}

Expr AttentionStages::fetch(mlir::Value matrix, const Expr &inner, const Expr &index, int parts) {
  if (!isCache(matrix.getType()))
    return 0.0F;
  const int width = static_cast<int>(widthOf(matrix)) / (heads / headsPerGroup);
  const int columns = (width + parts - 1) / parts;
  return interface.prefetch(matrix, block / headsPerGroup * width + index * columns, columns,
                            inner);
}

AttentionStages::Dots AttentionStages::dots(const std::string &name, mlir::Value ofQueries,
                                            mlir::Value ofKeys) {
  const Halide::Var head = block;
  const int width = static_cast<int>(widthOf(ofQueries)) / heads, parts = std::gcd(width, dotLanes);
  Dots d = {Func(name + "_parts"), Func(name), RDom(0, width / parts, "along"),
            RDom(0, parts, "across")};

  // The last block is filled with copies of the last inner token.
  const Expr inner = innerRow(min(innerBlock * blockSize + lane, count - 1));
  const Expr query = rows == Rows::Queries ? row : inner;
  const Expr key = rows == Rows::Queries ? inner : row;
  const Expr c = d.along * parts + part;
  d.partial(part, lane, innerBlock, head, row) = fetch(op.getValue(), inner);
  d.partial(part, lane, innerBlock, head, row) +=
      interface.matrix(ofQueries)(head * width + c, query) *
      elementary::toFloat(interface.matrix(ofKeys)(head / headsPerGroup * width + c, key));
  d.total(lane, innerBlock, head, row) = 0.0F;
  d.total(lane, innerBlock, head, row) += d.partial(d.across, lane, innerBlock, head, row);
  return d;
}

AttentionStages::WeightedSum AttentionStages::weightedSum(const std::string &name,
                                                          const Func &weights, int index,
                                                          mlir::Value matrix) {
  // A query's head reads its group's columns; a key's sums over all heads of its group.
  const bool ofKeys = rows == Rows::Queries;
  const int width = static_cast<int>(widthOf(matrix)) / (ofKeys ? heads / headsPerGroup : heads);
  const int strip = std::gcd(width, widestStrip);
  RDom tokens(0, maxLength, 0, ofKeys ? 1 : headsPerGroup, "inner");
  tokens.where(tokens.x < count);
  const Expr head = ofKeys ? block : block * headsPerGroup + tokens.y;
  const Expr first = (ofKeys ? head / headsPerGroup : head) * width;
  const Halide::FuncRef weight = weights(tokens.x % blockSize, tokens.x / blockSize, head, row);

  Func sum(name);
  sum(lane, block, row) = 0.0F;
  sum(lane, block, row) +=
      (weight.size() == 1 ? Expr(weight) : weight[index]) *
          elementary::toFloat(interface.matrix(matrix)(first + lane, innerRow(tokens.x))) +
      fetch(op.getKey(), innerRowOfNext(tokens.x), lane / strip, width / strip);
  return {sum, tokens, width, strip};
}

Func AttentionStages::stage(const std::string &name, const Halide::Tuple &values) {
  Func func(name);
  func(lane, innerBlock, block, row) = undefLike(values);
  current(func) = values;
  return func;
}

RowReduction AttentionStages::reduceInner(Reduction kind, const Expr &element) {
  return reduceRow(kind, lane, blockSize, {block, row}, visible, element);
}

Halide::FuncRef AttentionStages::current(const Func &func) const {
  return func(lane, visible, block, row);
}

Expr AttentionStages::currentQuery() {
  return rows == Rows::Queries ? row : innerRow(min(visible * blockSize + lane, count - 1));
}

Expr AttentionStages::apply(mlir::Region &region) {
  const Expr own = Halide::cast<float>(position);
  const Expr other = Halide::cast<float>(innerPosition(visible * blockSize + lane));
  return translate(region,
                   {current(scores.total), Halide::cast<float>(block),
                    rows == Rows::Queries ? own : other, rows == Rows::Queries ? other : own},
                   interface);
}

// A mask may be the lowest float there is, and must still count for more than the padding does.
Expr AttentionStages::boundedScore() {
  constexpr float lowestScore = -1e38F;
  const Expr score = apply(op.getScore());
  return select(score < lowestScore, lowestScore, score);
}

Expr AttentionStages::maskedLogit() {
  return select(visible * blockSize + lane < count, boundedScore(), identityOf(Reduction::Max));
}

Expr AttentionStages::softmaxWeight(mlir::Value peak, mlir::Value total) {
  return elementary::exp(boundedScore() - statistic(peak)) / statistic(total);
}

Expr AttentionStages::dropped(const Expr &x) {
  if (!op.getSite())
    return x;
  const Expr key = rows == Rows::Queries ? visible * blockSize + lane : position;
  return drop(x, interface.field(op.getSequences(), offsetof(heddle_row, noise), currentQuery()),
              interface.scalar(op.getSite()), block * noiseColumnsPerHead + key, op.getDropout());
}

Expr AttentionStages::statistic(mlir::Value matrix) {
  return interface.matrix(matrix)(block, currentQuery());
}

// Softmax, with its division put off until the values have been summed.
AttentionKernel::AttentionKernel(AttentionOp op, Interface &interface, Blocking blocking)
    : AttentionStages(op, interface, blocking, Rows::Queries, op.getSequences()) {
  const Halide::Var head = block;
  logits = stage("logits", Tuple(maskedLogit()));
  peak = reduceInner(Reduction::Max, current(logits));
  weights = stage("weights", Tuple(elementary::exp(current(logits) - peak.total(head, row))));
  total = reduceInner(Reduction::Sum, current(weights));
  if (op.getSite())
    kept = stage("kept", Tuple(dropped(current(weights))));
  values = weightedSum("sum", op.getSite() ? kept : weights, 0, op.getValue());

  Halide::Func mean("mean");
  mean(lane, head, row) = values.sum(lane, head, row) * (1.0F / total.total(head, row));
  result = store(interface, *this, mean, values.width, static_cast<int>(op.getHeads()));
}

QueryGradientKernel::QueryGradientKernel(QueryGradientOp op, Interface &interface,
                                         Blocking blocking)
    : AttentionStages(op, interface, blocking, Rows::Queries, op.getSequences()),
      byQuery("by_query"), statistics("statistics") {
  const Halide::Var head = block;
  byWeight = dots("by_weight", op.getGradient(), op.getValue());
  terms =
      stage("terms", {maskedLogit(), dropped(current(byWeight.total)), apply(op.getDerivative())});
  const Expr logit = current(terms)[0], gradient = current(terms)[1],
             derivative = current(terms)[2];

  peak = reduceInner(Reduction::Max, logit);
  weights = stage("weights", Tuple(elementary::exp(logit - peak.total(head, row))));
  total = reduceInner(Reduction::Sum, current(weights));
  mean = reduceInner(Reduction::Sum, current(weights) * gradient);
  const Expr inverse = 1.0F / total.total(head, row),
             meanByWeight = mean.total(head, row) * inverse;
  byDot =
      stage("by_dot", Tuple(current(weights) * inverse * (gradient - meanByWeight) * derivative));
  keys = weightedSum("sum", byDot, 0, op.getKey());

  byQuery(lane, head, row) = keys.sum(lane, head, row);
  statistics(lane, head, row) = {peak.total(head, row), total.total(head, row), meanByWeight};
  const auto heads = static_cast<int>(op.getHeads());
  interface.outputInBlocks(op.getResult(), byQuery, keys.width, heads);
  interface.outputInBlocks({op.getPeak(), op.getTotal(), op.getMean()}, statistics, 1, heads);
}

KeyGradientKernel::KeyGradientKernel(KeyGradientOp op, Interface &interface, Blocking blocking)
    : AttentionStages(op, interface, blocking, Rows::Keys, op.getKeySequences()), byKey("by_key"),
      byValue("by_value") {
  byWeight = dots("by_weight", op.getGradient(), op.getValue());
  const Expr weight = softmaxWeight(op.getPeak(), op.getTotal());
  const Expr byLogit = weight * (dropped(current(byWeight.total)) - statistic(op.getMean()));
  factors = stage("factors", {byLogit * apply(op.getDerivative()), dropped(weight)});
  queries = weightedSum("key_sum", factors, 0, op.getQuery());
  gradients = weightedSum("value_sum", factors, 1, op.getGradient());

  byKey(lane, block, row) = queries.sum(lane, block, row);
  byValue(lane, block, row) = gradients.sum(lane, block, row);
  const auto groups = static_cast<int>(op.getKeyValueHeads());
  interface.outputInBlocks(op.getByKey(), byKey, queries.width, groups);
  interface.outputInBlocks(op.getByValue(), byValue, gradients.width, groups);
}

TableGradientKernel::TableGradientKernel(TableGradientOp op, Interface &interface,
                                         Blocking blocking, int lanes)
    : AttentionStages(op, interface, blocking, Rows::Queries, op.getSequences()), output("output") {
  byWeight = dots("by_weight", op.getGradient(), op.getValue());
  const Expr weight = softmaxWeight(op.getPeak(), op.getTotal());
  const Expr byLogit = weight * (dropped(current(byWeight.total)) - statistic(op.getMean()));
  const Tuple amount = {byLogit * apply(op.getDerivative()), apply(op.getColumn()),
                        apply(op.getRow())};

  output(column, row) = Halide::undef<float>();
  if (lanes == 0)
    scatter(op, amount, interface.rows);
  else
    gather(op, amount, interface.rows, lanes);
  interface.output(op.getResult(), output);
}

void TableGradientKernel::scatter(TableGradientOp op, const Tuple &amount, const Expr &queries) {
  amounts = stage("amounts", amount);
  all = Halide::RDom(0, maxLength, 0, static_cast<int>(op.getHeads()), 0, queries, "all");
  all.where(all.x < replaceVariables(count, {{row.name(), all.z}}));
  const Tuple each = amounts(all.x % blockSize, all.x / blockSize, all.y, all.z);
  output(indexInto(widthOf(op.getType()), each[1]), indexInto(heightOf(op.getType()), each[2])) +=
      each[0];
}

void TableGradientKernel::gather(TableGradientOp op, const Tuple &amount, const Expr &queries,
                                 int lanes) {
  const auto heads = static_cast<int>(op.getHeads());
  all = Halide::RDom(0, maxLength, 0, (queries + lanes - 1) / lanes, 0, heads, "all");
  const Expr query = all.y * lanes + lane;
  const std::map<std::string, Expr> key = {{lane.name(), all.x},
                                           {visible.x.name(), 0},
                                           {block.name(), all.z},
                                           {row.name(), min(query, queries - 1)}};
  const auto ofKey = [&](const Expr &x) { return replaceVariables(x, key); };
  // Halide tests each condition in the outermost loop that it can. So where the table has a row for
  // each head, an element skips the other heads as a whole.
  all.where(query < queries);
  all.where(all.x < ofKey(count));
  all.where(indexInto(widthOf(op.getType()), ofKey(amount[1])) == column);
  all.where(indexInto(heightOf(op.getType()), ofKey(amount[2])) == row);
  gathered = reduceRow(Reduction::Sum, lane, lanes, {column, row}, all, ofKey(amount[0]));
  output(column, row) += gathered.total(column, row);
}

} // namespace heddle
