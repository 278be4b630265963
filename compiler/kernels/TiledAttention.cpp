#include "compiler/kernels/TiledAttention.h"
#include "compiler/kernels/Math.h"
#include "compiler/lowering/Internals.h"
#include "runtime/Program.h"

#include <numeric>

using Halide::Expr;
using Halide::Func;
using Halide::RDom;

namespace heddle {

/// Combines `count` terms, a power of two, in the order of a reduction across a vector.
static Expr combineInHalves(Reduction kind, int count, llvm::function_ref<Expr(int)> term) {
  if (count == 1)
    return term(0);
  return combineInHalves(kind, count / 2, [&](int index) {
    return strict_float(combine(kind, term(index), term(index + count / 2)));
  });
}

TiledAttention::TiledAttention(AttentionOp op, Interface &interface, Blocking blocking)
    : AttentionLayout(op, interface, blocking.order, Rows::Queries, op.getSequences()),
      blocking(blocking) {
  // A row `begins` a run of queries, and does their work, if it is at a multiple of the longest run
  // or is its sequence's first in this call. A prompt may be given a few positions at a time, so
  // that can be at any position. The sequence's own list ends with its last row in this call.
  const int longestRun = blocking.tiles * blocking.members;
  const Expr previous = interface.field(sequences, offsetof(heddle_row, position), max(row - 1, 0));
  const Expr begins = position % longestRun == 0 || previous != position - 1;
  const Expr length = span(op.getQuery(), offsetof(heddle_span, count), row);
  const Expr run = min(longestRun - position % longestRun, length - position);
  // The current tile's place in the run, and its size.
  const Expr first = tile * blocking.members, members = min(run - first, blocking.members);

  // Queries that work together go through all keys that any of them sees.
  keyCopy = copyOf("keys", op.getKey(), op.getCausal() ? position + run : count);
  valueCopy = copyOf("values", op.getValue(), op.getCausal() ? position + run : count);
  if (op.getCausal())
    count = position + first + members;
  oldest = oldestSeenFrom(position + first);
  visible = loopOver(count, "visible");

  // Lanes past the last member compute something that is never stored.
  pair.row = min(row + first + lane, interface.rows - 1);
  pair.position = position + first + lane;
  pair.index = visible.y * blocking.keys + visible.x;
  pair.exists = op.getCausal() ? pair.index <= pair.position : pair.index < count;
  pair.exists = pair.exists && pair.index >= oldestSeenFrom(pair.position);
  pair.dot = defineDots();

  stores = RDom(0, blocking.band, 0, blocking.members / blocking.band, 0, blocking.tiles, 0,
                interface.rows, "stores");
  // Each condition is tested in the outermost loop that it can be.
  for (const Expr &condition :
       {begins, stores.z < (run + blocking.members - 1) / blocking.members,
        stores.y < (members + blocking.band - 1) / blocking.band, storedMember() < members})
    stores.where(replaceVariables(condition, {{tile.name(), stores.z}, {row.name(), stores.w}}));
}

RDom TiledAttention::loopOver(const Expr &keys, const std::string &name) const {
  RDom loop(0, blocking.keys, 0, (maxLength + blocking.keys - 1) / blocking.keys, name);
  limit(loop, loop.y, oldest / blocking.keys, (keys + blocking.keys - 1) / blocking.keys);
  return loop;
}

// Rows lie a power of two apart, as a rule, and would crowd a few sets of the caches.
Func TiledAttention::copyOf(const std::string &name, mlir::Value matrix, const Expr &keys) {
  const int width = static_cast<int>(widthOf(matrix)) / (heads / headsPerGroup);
  const RDom all = loopOver(keys, "copied");
  const Expr index = all.y * blocking.keys + all.x;
  // The last block is filled with copies of the last key.
  const Expr from = innerRow(min(index, keys - 1));
  Func copy(name);
  copy(column, innerBlock, block, row) = Halide::undef<float>();
  copy(column, index, block, row) =
      elementary::toFloat(interface.matrix(matrix)(block * width + column, from));
  return copy;
}

Expr TiledAttention::defineDots() {
  const int width = static_cast<int>(widthOf(op.getQuery())) / heads;
  queries(column, lane, block, tile, row) =
      interface.matrix(op.getQuery())(block * width + column, pair.row);
  transposed(lane, column, block, tile, row) = queries(column, lane, block, tile, row);
  const auto [planes, parts, steps] = splitOf(op.getKey(), width);
  along = RDom(0, planes, 0, steps, "along");
  const Expr c = (along.y * parts + part) * planes + along.x;
  dotParts(lane, innerBlock, part, block, tile, row) = 0.0F;
  dotParts(lane, innerBlock, part, block, tile, row) +=
      transposed(lane, c, block, tile, row) * keyCopy(c, innerBlock, block / headsPerGroup, row);
  return combineInHalves(Reduction::Sum, parts, [&](int index) -> Expr {
    return dotParts(lane, pair.index, index, block, tile, row);
  });
}

TiledAttention::WeightedSum TiledAttention::sumOfValues(const Func &weights) {
  const int width = static_cast<int>(widthOf(op.getValue())) / (heads / headsPerGroup);
  RDom tokens(0, maxLength, "inner");
  limit(tokens, tokens, oldest, count);
  Func sum("sum");
  sum(lane, member, block, tile, row) = 0.0F;
  sum(lane, member, block, tile, row) += weights(member, tokens, block, tile, row) *
                                         valueCopy(lane, tokens, block / headsPerGroup, row);
  return {sum, tokens, width, std::gcd(width, blocking.strip)};
}

Func TiledAttention::stage(const std::string &name, const Halide::Tuple &values) {
  Func func(name);
  func(lane, innerBlock, block, tile, row) = undefLike(values);
  current(func) = values;
  return func;
}

TiledAttention::InnerReduction TiledAttention::reduceInner(Reduction kind, const Expr &element) {
  const std::string name = stringifyReduction(kind).str();
  InnerReduction f = {Func(name + "_parts"), Func(name)};
  // A maximum is the same in any order, and so can stay in one register.
  const int parts = kind == Reduction::Sum ? order.softmaxParts : 1;
  const Expr own = pair.index % parts;
  f.parts(lane, part, block, tile, row) = identityOf(kind);
  f.parts(lane, own, block, tile, row) =
      combine(kind, f.parts(lane, own, block, tile, row), element);
  f.total(lane, block, tile, row) = combineInHalves(
      kind, parts, [&](int index) -> Expr { return f.parts(lane, index, block, tile, row); });
  return f;
}

Halide::FuncRef TiledAttention::current(const Func &func) const {
  return func(lane, pair.index, block, tile, row);
}

Expr TiledAttention::current(const InnerReduction &reduction) const {
  return reduction.total(lane, block, tile, row);
}

Expr TiledAttention::masked(const Expr &weight) const { return select(pair.exists, weight, 0.0F); }

Expr TiledAttention::storedMember() const { return stores.y * blocking.band + stores.x; }

Expr TiledAttention::stored(const InnerReduction &reduction) const {
  return reduction.total(storedMember(), block, stores.z, stores.w);
}

Expr TiledAttention::stored(const WeightedSum &weighted) const {
  return weighted.sum(lane, storedMember(), block, stores.z, stores.w);
}

Store TiledAttention::storeHeads(const Expr &value, int width) {
  const Expr query = Halide::unsafe_promise_clamped(
      stores.w + stores.z * blocking.members + storedMember(), 0, interface.rows - 1);
  return store(interface, *this, value, stores, query, width, heads);
}

} // namespace heddle
