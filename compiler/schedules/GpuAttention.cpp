// The schedules of attention and its gradients on a GPU. A block takes one head of one row. Its
// threads are first the inner tokens, and then the columns.
#include "compiler/kernels/Attention.h"
#include "compiler/schedules/Schedules.h"

using namespace Halide;

namespace heddle::gpu {
namespace {

/// Keeps a stage of the inner loop in shared memory, with a thread for each lane.
void scheduleStage(Func stage, const RowAttention &kernel, const LoopLevel &level) {
  // Under a loop that two outputs share, Halide does not always see that there is just one row.
  share(stage, level)
      .bound_extent(kernel.row, 1)
      .update()
      .reorder(kernel.visible, kernel.block, kernel.lane)
      .gpu_threads(kernel.lane);
}

/// One thread computes a whole dot product, and reads its operands 16 bytes at a time.
void scheduleDots(RowAttention::Dots &dots, const Var &part, const LoopLevel &level) {
  inRegisters(dots.partial, level).vectorize(part);
  dots.partial.update()
      .reorder(part, dots.along.x, dots.along.y)
      .vectorize(part)
      .unroll(dots.along.y);
  inRegisters(dots.total, level).update().unroll(dots.across);
}

/// Each thread sums a column of `stores`, a stage of `output`.
void scheduleWeightedSum(RowAttention::WeightedSum &weighted, const Var &lane, const Func &output,
                         const Stage &stores) {
  inRegisters(weighted.sum, {output, deal(stores, lane)});
}

/// Gives each head of each row of both outputs one block, and returns that loop.
LoopLevel shareHeads(Func first, Func second, const Variables &vars) {
  for (Func *output : {&first, &second})
    output->gpu_blocks(vars.block, vars.row);
  return shareLoop({first, second}, vars.block);
}

void schedule(AttentionKernel<RowAttention> &kernel) {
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
  for (RowAttention::Dots *dots : {&kernel.scores, &kernel.byWeight})
    scheduleDots(*dots, kernel.part, {kernel.terms, kernel.visible});
  for (RowReduction *reduction : {&kernel.peak, &kernel.total, &kernel.mean})
    scheduleReduction(*reduction, kernel.lane, eachHead);
}

void schedule(KeyGradientKernel &kernel) {
  scheduleWeightedSum(kernel.queries, kernel.lane, kernel.byKey, kernel.byKey);
  scheduleWeightedSum(kernel.gradients, kernel.lane, kernel.byValue, kernel.byValue);
  scheduleStage(kernel.factors, kernel, shareHeads(kernel.byKey, kernel.byValue, kernel));
  for (RowAttention::Dots *dots : {&kernel.scores, &kernel.byWeight})
    scheduleDots(*dots, kernel.part, {kernel.factors, kernel.visible});
}

// Here a block takes one element of the table, and its threads the queries.
void schedule(TableGradientKernel &kernel) {
  const Var element("element"), one("one");
  kernel.gradient.update()
      .split(kernel.column, element, one, 1)
      .gpu_threads(one)
      .gpu_blocks(element, kernel.row);
  scheduleReduction(kernel.gathered, kernel.lane, {kernel.gradient, element});
  // Inlined, they are computed only for the keys that pass the tests.
  for (RowAttention::Dots *dots : {&kernel.scores, &kernel.byWeight})
    scheduleDots(*dots, kernel.part, LoopLevel::inlined());
}

} // namespace

bool defineAttention(mlir::Operation *heavy, Interface &interface, const Isa &isa) {
  const RowAttention::Blocking blocking = {
      .order = {.softmaxParts = threads, .dotParts = isa.lanes}};
  const auto define = [](auto kernel) { schedule(kernel); };
  if (auto op = llvm::dyn_cast<AttentionOp>(heavy))
    define(AttentionKernel<RowAttention>(op, interface, blocking));
  else if (auto op = llvm::dyn_cast<QueryGradientOp>(heavy))
    define(QueryGradientKernel(op, interface, blocking));
  else if (auto op = llvm::dyn_cast<KeyGradientOp>(heavy))
    define(KeyGradientKernel(op, interface, blocking));
  else if (auto op = llvm::dyn_cast<TableGradientOp>(heavy))
    define(TableGradientKernel(op, interface, blocking, mostThreads));
  return llvm::isa<AttendingOpInterface>(heavy);
}

} // namespace heddle::gpu
