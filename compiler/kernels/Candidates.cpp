#include "compiler/kernels/Candidates.h"

#include "compiler/kernels/Math.h"
#include "compiler/target/Layout.h"
#include "runtime/Program.h"

using Halide::Expr;
using Halide::Func;
using Halide::RDom;

namespace heddle {
namespace {

constexpr int lanes = blockWidth, fanOut = CandidatesKernel::fanOut;
/// How far the first pass over the logits prefetches, in nodes of the second level: 8 KB.
constexpr int nodesAhead = 4;
/// A banned token loses to every other, but still beats what is no token at all.
constexpr float banned = -1e30F, absent = -2e30F;

/// Nodes are numbered block * lanes + lane. A node's children are its lane of consecutive blocks.
Expr childOf(const Expr &node, const Expr &index) {
  return (node / lanes * fanOut + index) * lanes + node % lanes;
}

Expr maximumAt(const CandidatesKernel::Level &level, const Expr &lane, const Expr &block,
               const Expr &row) {
  return select(block >= 0 && block < level.blocks,
                level.maxima(lane, clamp(block, 0, level.blocks - 1), row), absent);
}

/// Ranks `count` contenders by counting those that beat each, which needs no sequential sort.
void choose(CandidatesKernel::Level &level, const Variables &vars, const Expr &node,
            const Expr &count) {
  const Halide::Var i = vars.column, row = vars.row;
  level.node(i, row) = node;
  level.value(i, row) =
      maximumAt(level, level.node(i, row) % lanes, level.node(i, row) / lanes, row);

  const RDom other = level.contenders = RDom(0, count, "contenders");
  const Expr mine = level.value(i, row), theirs = level.value(other, row);
  level.rank(i, row) = 0;
  level.rank(i, row) += select(theirs > mine || (theirs == mine && other < i), 1, 0);
  level.chosen(i, row) = -1;
  level.chosen(i, row) =
      max(level.chosen(i, row), select(level.rank(other, row) == i, level.node(other, row), -1));
}

CandidatesKernel::Level levelOf(int blocks) {
  return {Func("maxima"), blocks, Func("node"), Func("value"), Func("rank"), {}, Func("chosen")};
}

} // namespace

CandidatesKernel::CandidatesKernel(CandidatesOp op, Interface &interface)
    : scores("scores"), tokens("tokens") {
  const auto vocabulary = static_cast<int>(widthOf(op.getLogits()));
  const Expr token = block * lanes + lane;
  const Expr ban = interface.field(op.getSequences(), offsetof(heddle_row, banned), row);
  levels.push_back(levelOf((vocabulary + lanes - 1) / lanes));
  const Func logits = levels.front().maxima;
  logits(lane, block, row) = select(token >= vocabulary, absent, token == ban, banned,
                                    interface.matrix(op.getLogits())(token, row));

  while (levels.back().blocks > 1) {
    Expr largest = maximumAt(levels.back(), lane, block * fanOut, row);
    for (int child = 1; child < fanOut; child++)
      largest = max(largest, maximumAt(levels.back(), lane, block * fanOut + child, row));
    if (levels.size() == 1)
      largest += interface.prefetch(op.getLogits(), (block + nodesAhead) * fanOut * lanes,
                                    fanOut * lanes, row);
    levels.push_back(levelOf((levels.back().blocks + fanOut - 1) / fanOut));
    levels.back().maxima(lane, block, row) = largest;
  }

  const Expr wanted = clamp(interface.candidates, 1, int{HEDDLE_MAX_CANDIDATES});
  choose(levels.back(), *this, column, lanes);
  for (size_t above = levels.size() - 1; above > 0; above--)
    choose(levels[above - 1], *this,
           childOf(levels[above].chosen(column / fanOut, row), column % fanOut), wanted * fanOut);

  const RDom top(0, 1, "top");
  // The exponentials are most of the work, and do not change the order. The next row is fetched
  // meanwhile.
  RDom all(0, levels.front().blocks, "blocks");
  all.where(interface.scored != 0);
  peak = reduceRow(Reduction::Max, lane, lanes, {row}, top, levels.back().maxima(lane, top, row));
  total = reduceRow(Reduction::Sum, lane, lanes, {row}, all,
                    elementary::exp(logits(lane, all, row) - peak.total(row)) +
                        interface.prefetch(op.getLogits(), all * lanes, lanes, row + 1));

  // Comparisons would hide an overflow in an earlier kernel. `alarm` is 0 if the logit is finite,
  // and else a NaN that reaches the scores, for the runtime to report.
  const Expr any = interface.matrix(op.getLogits())(0, row), alarm = strict_float(any - any);
  const Expr best = clamp(levels.front().chosen(column, row), 0, vocabulary - 1);
  tokens(column, row) = best;
  const Expr sum = select(interface.scored != 0, total.total(row), 1.0F);
  scores(column, row) = strict_float(logits(best % lanes, best / lanes, row) - peak.total(row) -
                                     elementary::log(sum) + alarm);
  interface.output(op.getScores(), scores);
  interface.output(op.getTokens(), tokens);
}

} // namespace heddle
