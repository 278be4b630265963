// The schedules of attention and its gradients.
#include "compiler/kernels/Attention.h"
#include "compiler/schedules/Schedules.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace Halide;

namespace heddle {

namespace cpu {
namespace {

/// Keeps a stage of the inner loop for one iteration of `level`. All heads take a block of inner
/// tokens in turn, so that each inner token's row is read from end to end.
void scheduleStage(Func &stage, const AttentionStages &kernel, const LoopLevel &level) {
  const Var lane = kernel.lane, head = kernel.block;
  keep(stage, level).reorder_storage(lane, head, kernel.innerBlock, kernel.row);
  stage.update().reorder(lane, head, kernel.visible).vectorize(lane);
}

/// Each inner token of a block has a register of sums, and all are reduced at once for `consumer`.
void scheduleDots(AttentionStages::Dots &dots, const AttentionStages &kernel,
                  const Func &consumer) {
  const Var lane = kernel.lane, part = kernel.part;
  const LoopLevel eachBlock(consumer, kernel.block);
  keep(dots.partial, eachBlock).vectorize(part).unroll(lane);
  dots.partial.update().reorder(part, lane, dots.along).vectorize(part).unroll(lane);
  keep(dots.total, eachBlock).vectorize(lane);
  dots.total.update().reorder(dots.across, lane).atomic().vectorize(dots.across).vectorize(lane);
}

/// Cuts a head of `stores`, a stage of `output`, into strips.
void scheduleWeightedSum(AttentionStages::WeightedSum &weighted, const Var &lane,
                         const Func &output, Stage stores) {
  const Var strip("strip");
  stores.split(lane, strip, lane, weighted.strip).vectorize(lane);
  keep(weighted.sum, {output, strip}).vectorize(lane);
  weighted.sum.update().reorder(lane, weighted.tokens.x, weighted.tokens.y).vectorize(lane);
}

// Sentences are short: blocks of more than 8 keys would mostly hold padding. A strip's sums take
// half the registers.
AttentionStages::Blocking blocking(const Isa &isa) {
  return {.innerTokens = 8, .dotLanes = isa.lanes, .strip = isa.lanes * isa.registers / 2};
}

void schedule(AttentionKernel &kernel) {
  const Var lane = kernel.lane, head = kernel.block;
  Func &output = kernel.result.output;
  const RVar rows = kernel.result.rows;

  // No two rows share a slot, so they can be stored in parallel.
  output.update().reorder(lane, head, rows).allow_race_conditions().parallel(rows);
  scheduleWeightedSum(kernel.values, lane, output, output.update());

  const LoopLevel eachRow(output, rows), eachHead(output, head);
  scheduleStage(kernel.logits, kernel, eachRow);
  scheduleDots(kernel.scores, kernel, kernel.logits);
  scheduleReduction(kernel.peak, lane, eachHead);
  scheduleStage(kernel.weights, kernel, eachHead);
  scheduleReduction(kernel.total, lane, eachHead);
  if (kernel.kept.defined())
    scheduleStage(kernel.kept, kernel, eachHead);
}

void schedule(QueryGradientKernel &kernel) {
  scheduleWeightedSum(kernel.keys, kernel.lane, kernel.byQuery, kernel.byQuery);
  const LoopLevel eachRow = shareRowLoop({kernel.byQuery, kernel.statistics}, kernel.row);
  for (Func stage : {kernel.terms, kernel.weights, kernel.byDot})
    scheduleStage(stage, kernel, eachRow);
  for (AttentionStages::Dots *dots : {&kernel.scores, &kernel.byWeight})
    scheduleDots(*dots, kernel, kernel.terms);
  for (RowReduction *reduction : {&kernel.peak, &kernel.total, &kernel.mean})
    scheduleReduction(*reduction, kernel.lane, eachRow);
}

void schedule(KeyGradientKernel &kernel) {
  scheduleWeightedSum(kernel.queries, kernel.lane, kernel.byKey, kernel.byKey);
  scheduleWeightedSum(kernel.gradients, kernel.lane, kernel.byValue, kernel.byValue);
  scheduleStage(kernel.factors, kernel, shareRowLoop({kernel.byKey, kernel.byValue}, kernel.row));
  for (AttentionStages::Dots *dots : {&kernel.scores, &kernel.byWeight})
    scheduleDots(*dots, kernel, kernel.factors);
}

// Any row can add to any element, so one thread takes them all, in order.
void schedule(TableGradientKernel &kernel) {
  kernel.output.update().unscheduled();
  scheduleStage(kernel.amounts, kernel, {kernel.output, kernel.all.z});
  for (AttentionStages::Dots *dots : {&kernel.scores, &kernel.byWeight})
    scheduleDots(*dots, kernel, kernel.amounts);
}

} // namespace
} // namespace cpu

// A block takes one head of one row. Its threads are first the inner tokens, and then the columns.
namespace gpu {
namespace {

/// Keeps a stage of the inner loop in shared memory, with a thread for each lane.
void scheduleStage(Func stage, const AttentionStages &kernel, const LoopLevel &level) {
  // Under a loop that two outputs share, Halide does not always see that there is just one row.
  share(stage, level)
      .bound_extent(kernel.row, 1)
      .update()
      .reorder(kernel.visible, kernel.block, kernel.lane)
      .gpu_threads(kernel.lane);
}

/// One thread computes a whole dot product, and reads its operands 16 bytes at a time.
void scheduleDots(AttentionStages::Dots &dots, const Var &part, const LoopLevel &level) {
  inRegisters(dots.partial, level).vectorize(part);
  dots.partial.update().reorder(part, dots.along).vectorize(part).unroll(dots.along);
  inRegisters(dots.total, level).update().unroll(dots.across);
}

/// Each thread sums a column of `stores`, a stage of `output`.
void scheduleWeightedSum(AttentionStages::WeightedSum &weighted, const Var &lane,
                         const Func &output, const Stage &stores) {
  inRegisters(weighted.sum, {output, deal(stores, lane)});
}

/// Gives each head of each row of both outputs one block, and returns that loop.
LoopLevel shareHeads(Func first, Func second, const Variables &vars) {
  for (Func *output : {&first, &second})
    output->gpu_blocks(vars.block, vars.row);
  return shareLoop({first, second}, vars.block);
}

AttentionStages::Blocking blocking(const Isa &isa) {
  return {.innerTokens = threads, .dotLanes = isa.lanes};
}

void schedule(AttentionKernel &kernel) {
  const Var lane = kernel.lane, head = kernel.block;
  Func &output = kernel.result.output;
  Stage stores = output.update().reorder(lane, kernel.result.rows, head);
  stores.allow_race_conditions().gpu_blocks(kernel.result.rows, head);
  scheduleWeightedSum(kernel.values, lane, output, stores);

  const LoopLevel eachHead(output, kernel.result.rows);
  for (const Func &stage : {kernel.logits, kernel.weights, kernel.kept})
    if (stage.defined())
      scheduleStage(stage, kernel, eachHead);
  scheduleDots(kernel.scores, kernel.part, {kernel.logits, kernel.visible});
  scheduleReduction(kernel.peak, lane, eachHead);
  scheduleReduction(kernel.total, lane, eachHead);
}

void schedule(QueryGradientKernel &kernel) {
  scheduleWeightedSum(kernel.keys, kernel.lane, kernel.byQuery, kernel.byQuery);
  deal(kernel.statistics, kernel.lane);
  const LoopLevel eachHead = shareHeads(kernel.byQuery, kernel.statistics, kernel);
  for (const Func &stage : {kernel.terms, kernel.weights, kernel.byDot})
    scheduleStage(stage, kernel, eachHead);
  for (AttentionStages::Dots *dots : {&kernel.scores, &kernel.byWeight})
    scheduleDots(*dots, kernel.part, {kernel.terms, kernel.visible});
  for (RowReduction *reduction : {&kernel.peak, &kernel.total, &kernel.mean})
    scheduleReduction(*reduction, kernel.lane, eachHead);
}

void schedule(KeyGradientKernel &kernel) {
  scheduleWeightedSum(kernel.queries, kernel.lane, kernel.byKey, kernel.byKey);
  scheduleWeightedSum(kernel.gradients, kernel.lane, kernel.byValue, kernel.byValue);
  scheduleStage(kernel.factors, kernel, shareHeads(kernel.byKey, kernel.byValue, kernel));
  for (AttentionStages::Dots *dots : {&kernel.scores, &kernel.byWeight})
    scheduleDots(*dots, kernel.part, {kernel.factors, kernel.visible});
}

// Here a block takes one element of the table, and its threads the queries.
void schedule(TableGradientKernel &kernel) {
  const Var element("element"), one("one");
  kernel.output.update()
      .split(kernel.column, element, one, 1)
      .gpu_threads(one)
      .gpu_blocks(element, kernel.row);
  scheduleReduction(kernel.gathered, kernel.lane, {kernel.output, element});
  // Inlined, they are computed only for the keys that pass the tests.
  for (AttentionStages::Dots *dots : {&kernel.scores, &kernel.byWeight})
    scheduleDots(*dots, kernel.part, LoopLevel::inlined());
}

} // namespace
} // namespace gpu

bool defineAttentionKernel(mlir::Operation *heavy, Interface &interface, const Isa &isa) {
  const auto schedule = [&](auto kernel) {
    isa.isGpu() ? gpu::schedule(kernel) : cpu::schedule(kernel);
    return true;
  };
  const AttentionStages::Blocking blocking = isa.isGpu() ? gpu::blocking(isa) : cpu::blocking(isa);
  const int gatheringLanes = isa.isGpu() ? gpu::mostThreads : 0;
  return llvm::TypeSwitch<mlir::Operation *, bool>(heavy)
      .Case([&](AttentionOp op) { return schedule(AttentionKernel(op, interface, blocking)); })
      .Case([&](QueryGradientOp op) {
        return schedule(QueryGradientKernel(op, interface, blocking));
      })
      .Case([&](KeyGradientOp op) { return schedule(KeyGradientKernel(op, interface, blocking)); })
      .Case([&](TableGradientOp op) {
        return schedule(TableGradientKernel(op, interface, blocking, gatheringLanes));
      })
      .Default(false);
}

} // namespace heddle
