#include "compiler/kernels/Attention.h"
#include "compiler/kernels/Math.h"
#include "compiler/kernels/Scalars.h"
#include "compiler/lowering/Internals.h"

using Halide::Expr;
using Halide::Tuple;

namespace heddle {

// Softmax, with its division put off until the values have been summed.
template <class Layout>
AttentionKernel<Layout>::AttentionKernel(AttentionOp op, Interface &interface,
                                         Layout::Blocking blocking)
    : Layout(op, interface, blocking) {
  logits = this->stage("logits", Tuple(this->maskedLogit()));
  const Expr logit = this->current(logits);
  peak = this->reduceInner(Reduction::Max, logit);
  weights =
      this->stage("weights", Tuple(this->masked(elementary::exp(logit - this->current(peak)))));
  const Expr weight = this->current(weights);
  total = this->reduceInner(Reduction::Sum, weight);
  if (op.getSite())
    kept = this->stage("kept", Tuple(this->dropped(weight)));
  values = this->sumOfValues(op.getSite() ? kept : weights);
  result = this->storeHeads(this->stored(values) * strict_float(1.0F / this->stored(total)),
                            values.width);
}

template struct AttentionKernel<RowAttention>;
template struct AttentionKernel<TiledAttention>;

QueryGradientKernel::QueryGradientKernel(QueryGradientOp op, Interface &interface,
                                         Blocking blocking)
    : RowAttention(op, interface, blocking, Rows::Queries, op.getSequences()) {
  byWeight = dots("by_weight", op.getGradient(), op.getValue());
  terms =
      stage("terms", {maskedLogit(), dropped(current(byWeight.total)), apply(op.getDerivative())});
  const Tuple term = current(terms);
  const Expr &logit = term[0], &gradient = term[1], &derivative = term[2];

  peak = reduceInner(Reduction::Max, logit);
  weights = stage("weights", Tuple(elementary::exp(logit - current(peak))));
  const Expr weight = current(weights);
  total = reduceInner(Reduction::Sum, weight);
  mean = reduceInner(Reduction::Sum, weight * gradient);
  const Expr inverse = strict_float(1.0F / current(total));
  const Expr byLogit = weight * inverse * (gradient - current(mean) * inverse);
  byDot = stage("by_dot", Tuple(byLogit * derivative));
  keys = weightedSum("sum", byDot, 0, op.getKey());

  byQuery = output("by_query", Tuple(stored(keys)));
  statistics = output("statistics", {stored(peak), stored(total),
                                     stored(mean) * strict_float(1.0F / stored(total))});
  interface.outputInBlocks(op.getResult(), byQuery, keys.width, heads);
  interface.outputInBlocks({op.getPeak(), op.getTotal(), op.getMean()}, statistics, 1, heads);
}

KeyGradientKernel::KeyGradientKernel(KeyGradientOp op, Interface &interface, Blocking blocking)
    : RowAttention(op, interface, blocking, Rows::Keys, op.getKeySequences()) {
  byWeight = dots("by_weight", op.getGradient(), op.getValue());
  const Expr weight = softmaxWeight(op.getPeak(), op.getTotal());
  const Expr byLogit = weight * (dropped(current(byWeight.total)) - statistic(op.getMean()));
  factors = stage("factors", {byLogit * apply(op.getDerivative()), dropped(weight)});
  queries = weightedSum("key_sum", factors, 0, op.getQuery());
  gradients = weightedSum("value_sum", factors, 1, op.getGradient());

  byKey = output("by_key", Tuple(stored(queries)));
  byValue = output("by_value", Tuple(stored(gradients)));
  const auto groups = static_cast<int>(op.getKeyValueHeads());
  interface.outputInBlocks(op.getByKey(), byKey, queries.width, groups);
  interface.outputInBlocks(op.getByValue(), byValue, gradients.width, groups);
}

TableGradientKernel::TableGradientKernel(TableGradientOp op, Interface &interface,
                                         Blocking blocking, int lanes)
    : RowAttention(op, interface, blocking, Rows::Queries, op.getSequences()), gradient("output") {
  byWeight = dots("by_weight", op.getGradient(), op.getValue());
  const Expr weight = softmaxWeight(op.getPeak(), op.getTotal());
  const Expr byLogit = weight * (dropped(current(byWeight.total)) - statistic(op.getMean()));
  const Tuple amount = {byLogit * apply(op.getDerivative()), apply(op.getColumn()),
                        apply(op.getRow())};

  gradient(column, row) = Halide::undef<float>();
  if (lanes == 0)
    scatter(op, amount, interface.rows);
  else
    gather(op, amount, interface.rows, lanes);
  interface.output(op.getResult(), gradient);
}

void TableGradientKernel::scatter(TableGradientOp op, const Tuple &amount, const Expr &queries) {
  amounts = stage("amounts", amount);
  all = Halide::RDom(0, maxLength, 0, static_cast<int>(op.getHeads()), 0, queries, "all");
  const auto ofQuery = [&](const Expr &x) { return replaceVariables(x, {{row.name(), all.z}}); };
  limit(all, all.x, ofQuery(oldest), ofQuery(count));
  const Tuple each = amounts(all.x % blockSize, all.x / blockSize, all.y, all.z);
  gradient(indexInto(widthOf(op.getType()), each[1]), indexInto(heightOf(op.getType()), each[2])) +=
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
  limit(all, all.x, ofKey(oldest), ofKey(count));
  all.where(indexInto(widthOf(op.getType()), ofKey(amount[1])) == column);
  all.where(indexInto(heightOf(op.getType()), ofKey(amount[2])) == row);
  gathered = reduceRow(Reduction::Sum, lane, lanes, {column, row}, all, ofKey(amount[0]));
  gradient(column, row) += gathered.total(column, row);
}

} // namespace heddle
