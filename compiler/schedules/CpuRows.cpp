#include "compiler/schedules/Cpu.h"
#include "runtime/Program.h"

#include <numeric>

using namespace Halide;

namespace heddle {
namespace {

/// Keeps `func` on the stack for one iteration of `level`, so that nothing is ever allocated.
/// (What Halide calls registers is stack that never falls back on the heap, whatever its size.)
Func &keep(Func &func, const LoopLevel &level) {
  return func.compute_at(level).store_in(MemoryType::Register);
}

/// All lanes stay in registers, as independent chains that hide the latency of an addition.
void scheduleFold(Fold &fold, const Var &lane, const LoopLevel &level) {
  keep(fold.total, level).update().atomic().vectorize(fold.across);
  keep(fold.lanes, level).vectorize(lane).update().reorder(lane, fold.blocks).vectorize(lane);
}

/// Puts all outputs in one parallel loop over rows, and returns that loop.
LoopLevel shareRowLoop(std::vector<Func> outputs, const Var &row) {
  for (Func &output : outputs) {
    output.parallel(row);
    if (&output != &outputs.front())
      output.compute_with(outputs.front(), row);
  }
  return {outputs.front(), row};
}

} // namespace

void CpuScheduler::schedule(RowKernel &kernel) const {
  // Four registers of floats narrow to one of bytes.
  const auto vectorize = [&](RowKernel::Stage &stage) {
    stage.func.bound(kernel.column, 0, stage.extent);
    if (stage.extent > 1)
      stage.func.vectorize(kernel.column, isa.lanes * 4 / stage.func.type().bytes());
  };
  std::vector<Func> outputs;
  for (RowKernel::Stage &stage : kernel.outputs) {
    vectorize(stage);
    outputs.push_back(stage.func);
  }
  const LoopLevel eachRow = shareRowLoop(outputs, kernel.row);
  for (RowKernel::Stage &stage : kernel.kept) {
    keep(stage.func, eachRow);
    vectorize(stage);
  }
  for (Fold &fold : kernel.folds)
    scheduleFold(fold, kernel.lane, eachRow);
}

void CpuScheduler::schedule(AppendKernel &kernel) const {
  kernel.result.output.update()
      .reorder(kernel.lane, kernel.block, kernel.result.rows)
      .vectorize(kernel.lane, isa.lanes);
}

// Sentences are short: blocks of more than 8 keys would mostly hold padding.
AttentionKernel::Blocking CpuScheduler::attentionBlocking() const {
  return {.keys = 8, .dotLanes = isa.lanes};
}

void CpuScheduler::schedule(AttentionKernel &kernel) const {
  const Var lane = kernel.lane, head = kernel.block, strip("strip");
  Func &output = kernel.result.output;
  const RVar rows = kernel.result.rows;

  // As much of a head's sum as half the registers hold. No two rows share a slot, so they can be
  // stored in parallel.
  const int width = std::gcd(kernel.result.width, isa.lanes * isa.registers / 2);
  output.update()
      .split(lane, strip, lane, width)
      .reorder(lane, strip, head, rows)
      .vectorize(lane)
      .allow_race_conditions()
      .parallel(rows);
  keep(kernel.sum, {output, strip}).vectorize(lane);
  kernel.sum.update().reorder(lane, kernel.key).vectorize(lane);

  // All heads take a block of keys in turn, so that each key's row is read from end to end.
  const LoopLevel eachRow(output, rows), eachHead(output, head);
  keep(kernel.logits, eachRow).reorder_storage(lane, head, kernel.keyBlock, kernel.row);
  kernel.logits.update().reorder(lane, head, kernel.visible).vectorize(lane);
  const LoopLevel eachBlock(kernel.logits, head);
  keep(kernel.partial, eachBlock).vectorize(kernel.part).unroll(lane);
  kernel.partial.update()
      .reorder(kernel.part, lane, kernel.along)
      .vectorize(kernel.part)
      .unroll(lane);
  keep(kernel.dot, eachBlock).vectorize(lane);
  kernel.dot.update()
      .reorder(kernel.across, lane)
      .atomic()
      .vectorize(kernel.across)
      .vectorize(lane);

  scheduleFold(kernel.peak, lane, eachHead);
  keep(kernel.weights, eachHead).update().reorder(lane, kernel.visible).vectorize(lane);
  scheduleFold(kernel.total, lane, eachHead);
}

void CpuScheduler::schedule(CandidatesKernel &kernel) const {
  const Var lane = kernel.lane, column = kernel.column;
  const LoopLevel eachRow = shareRowLoop({kernel.scores, kernel.tokens}, kernel.row);
  scheduleFold(kernel.peak, lane, eachRow);
  scheduleFold(kernel.total, lane, eachRow);

  // Contenders come in whole families.
  constexpr int family = CandidatesKernel::fanOut, most = HEDDLE_MAX_CANDIDATES * family;
  for (CandidatesKernel::Level &level : kernel.levels) {
    if (&level != &kernel.levels.front())
      keep(level.maxima, eachRow).vectorize(lane, isa.lanes);
    for (Func func : {level.node, level.value, level.rank, level.chosen})
      keep(func, eachRow).bound_storage(column, most).bound_extent(kernel.row, 1);
    level.rank.vectorize(column, family)
        .update()
        .split(column, column, lane, family)
        .reorder(lane, level.contenders, column)
        .vectorize(lane);
    level.chosen.update().atomic().vectorize(level.contenders, family);
  }
}

} // namespace heddle
