#include "compiler/kernels/Attention.h"

#include "compiler/kernels/Math.h"
#include "compiler/kernels/Scalars.h"

using Halide::Expr;
using Halide::Tuple;

namespace heddle {

// Softmax, with its division put off until the values have been summed.
AttentionKernel::AttentionKernel(AttentionOp op, Interface &interface, Blocking blocking)
    : PartnerKernel(op, interface, blocking, Rows::Queries, op.getSequences()) {
  const Halide::Var head = block;
  logits = stage("logits", Tuple(maskedLogit()));
  peak = foldPartners(Reduction::Max, current(logits));
  weights = stage("weights", Tuple(elementary::exp(current(logits) - peak.total(head, row))));
  total = foldPartners(Reduction::Sum, current(weights));
  if (op.getSite())
    kept = stage("kept", Tuple(dropped(current(weights))));
  values = mix("sum", op.getSite() ? kept : weights, 0, op.getValue());

  Halide::Func mean("mean");
  mean(lane, head, row) = values.sum(lane, head, row) * (1.0F / total.total(head, row));
  result = store(interface, *this, mean, values.width, static_cast<int>(op.getHeads()));
}

QueryGradientKernel::QueryGradientKernel(QueryGradientOp op, Interface &interface,
                                         Blocking blocking)
    : PartnerKernel(op, interface, blocking, Rows::Queries, op.getSequences()), byQuery("by_query"),
      statistics("statistics") {
  const Halide::Var head = block;
  pulls = dots("pull", op.getGradient(), op.getValue());
  terms = stage("terms", {maskedLogit(), dropped(current(pulls.total)), apply(op.getSlope())});
  const Expr logit = current(terms)[0], pull = current(terms)[1], slope = current(terms)[2];

  peak = foldPartners(Reduction::Max, logit);
  weights = stage("weights", Tuple(elementary::exp(logit - peak.total(head, row))));
  total = foldPartners(Reduction::Sum, current(weights));
  mean = foldPartners(Reduction::Sum, current(weights) * pull);
  const Expr inverse = 1.0F / total.total(head, row), meanPull = mean.total(head, row) * inverse;
  shares = stage("shares", Tuple(current(weights) * inverse * (pull - meanPull) * slope));
  keys = mix("sum", shares, 0, op.getKey());

  byQuery(lane, head, row) = keys.sum(lane, head, row);
  statistics(lane, head, row) = {peak.total(head, row), total.total(head, row), meanPull};
  const auto heads = static_cast<int>(op.getHeads());
  interface.outputInBlocks(op.getResult(), byQuery, keys.width, heads);
  interface.outputInBlocks({op.getPeak(), op.getTotal(), op.getMean()}, statistics, 1, heads);
}

KeyGradientKernel::KeyGradientKernel(KeyGradientOp op, Interface &interface, Blocking blocking)
    : PartnerKernel(op, interface, blocking, Rows::Keys, op.getKeySequences()), byKey("by_key"),
      byValue("by_value") {
  pulls = dots("pull", op.getGradient(), op.getValue());
  const Expr weight = softmaxWeight(op.getPeak(), op.getTotal());
  const Expr byLogit = weight * (dropped(current(pulls.total)) - statistic(op.getMean()));
  shares = stage("shares", {byLogit * apply(op.getSlope()), dropped(weight)});
  queries = mix("key_sum", shares, 0, op.getQuery());
  gradients = mix("value_sum", shares, 1, op.getGradient());

  byKey(lane, block, row) = queries.sum(lane, block, row);
  byValue(lane, block, row) = gradients.sum(lane, block, row);
  const auto groups = static_cast<int>(op.getKeyValueHeads());
  interface.outputInBlocks(op.getByKey(), byKey, queries.width, groups);
  interface.outputInBlocks(op.getByValue(), byValue, gradients.width, groups);
}

TableGradientKernel::TableGradientKernel(TableGradientOp op, Interface &interface,
                                         Blocking blocking, int lanes)
    : PartnerKernel(op, interface, blocking, Rows::Queries, op.getSequences()), output("output") {
  pulls = dots("pull", op.getGradient(), op.getValue());
  const Expr weight = softmaxWeight(op.getPeak(), op.getTotal());
  const Expr byLogit = weight * (dropped(current(pulls.total)) - statistic(op.getMean()));
  const Tuple share = {byLogit * apply(op.getSlope()), apply(op.getColumn()), apply(op.getRow())};

  output(column, row) = Halide::undef<float>();
  if (lanes == 0)
    scatter(op, share, interface.rows);
  else
    gather(op, share, interface.rows, lanes);
  interface.output(op.getResult(), output);
}

void TableGradientKernel::scatter(TableGradientOp op, const Tuple &share, const Expr &queries) {
  shares = stage("shares", share);
  all = Halide::RDom(0, maxLength, 0, static_cast<int>(op.getHeads()), 0, queries, "all");
  all.where(all.x < Halide::Internal::substitute(row.name(), all.z, count));
  const Tuple each = shares(all.x % blockSize, all.x / blockSize, all.y, all.z);
  output(indexInto(widthOf(op.getType()), each[1]), indexInto(heightOf(op.getType()), each[2])) +=
      each[0];
}

void TableGradientKernel::gather(TableGradientOp op, const Tuple &share, const Expr &queries,
                                 int lanes) {
  const auto heads = static_cast<int>(op.getHeads());
  all = Halide::RDom(0, maxLength, 0, (queries + lanes - 1) / lanes, 0, heads, "all");
  const Expr query = all.y * lanes + lane;
  const std::map<std::string, Expr> key = {{lane.name(), all.x},
                                           {visible.x.name(), 0},
                                           {block.name(), all.z},
                                           {row.name(), min(query, queries - 1)}};
  const auto ofKey = [&](const Expr &x) { return Halide::Internal::substitute(key, x); };
  // Each is tested as far out as it can be, so a table with a row for each head skips the others.
  all.where(query < queries);
  all.where(all.x < ofKey(count));
  all.where(indexInto(widthOf(op.getType()), ofKey(share[1])) == column);
  all.where(indexInto(heightOf(op.getType()), ofKey(share[2])) == row);
  gathered = fold(Reduction::Sum, lane, lanes, {column, row}, all, ofKey(share[0]));
  output(column, row) += gathered.total(column, row);
}

} // namespace heddle
