// A block takes one head of one row: its threads are first the partners, and then the columns.
#include "compiler/schedules/Gpu.h"
#include "compiler/schedules/GpuStages.h"

using namespace Halide;
using namespace heddle::gpu;

namespace heddle {
namespace {

/// Keeps a stage over partners in shared memory, with a thread for each lane.
void scheduleStage(Func stage, const PartnerKernel &kernel, const LoopLevel &level) {
  // Under a loop that two outputs share, Halide does not always see that there is just one row.
  share(stage, level)
      .bound_extent(kernel.row, 1)
      .update()
      .reorder(kernel.visible, kernel.block, kernel.lane)
      .gpu_threads(kernel.lane);
}

/// One thread computes a whole dot product, and reads its operands 16 bytes at a time.
void scheduleDots(PartnerKernel::Dots &dots, const Var &part, const LoopLevel &level) {
  inRegisters(dots.partial, level).vectorize(part);
  dots.partial.update().reorder(part, dots.along).vectorize(part).unroll(dots.along);
  inRegisters(dots.total, level).update().unroll(dots.across);
}

/// Each thread sums a column of `stores`, a stage of `output`.
void scheduleMixture(PartnerKernel::Mixture &mixture, const Var &lane, const Func &output,
                     const Stage &stores) {
  inRegisters(mixture.sum, {output, deal(stores, lane)});
}

/// Gives each head of each row of both outputs one block, and returns that loop.
LoopLevel shareHeads(Func first, Func second, const Variables &vars) {
  for (Func *output : {&first, &second})
    output->gpu_blocks(vars.block, vars.row);
  return shareLoop({first, second}, vars.block);
}

} // namespace

PartnerKernel::Blocking GpuScheduler::attentionBlocking() const {
  return {.partners = threads, .dotLanes = isa.lanes};
}

void GpuScheduler::schedule(AttentionKernel &kernel) const {
  const Var lane = kernel.lane, head = kernel.block;
  Func &output = kernel.result.output;
  Stage stores = output.update().reorder(lane, kernel.result.rows, head);
  stores.allow_race_conditions().gpu_blocks(kernel.result.rows, head);
  scheduleMixture(kernel.values, lane, output, stores);

  const LoopLevel eachHead(output, kernel.result.rows);
  for (const Func &stage : {kernel.logits, kernel.weights, kernel.kept})
    if (stage.defined())
      scheduleStage(stage, kernel, eachHead);
  scheduleDots(kernel.scores, kernel.part, {kernel.logits, kernel.visible});
  scheduleFold(kernel.peak, lane, eachHead);
  scheduleFold(kernel.total, lane, eachHead);
}

void GpuScheduler::schedule(QueryGradientKernel &kernel) const {
  scheduleMixture(kernel.keys, kernel.lane, kernel.byQuery, kernel.byQuery);
  deal(kernel.statistics, kernel.lane);
  const LoopLevel eachHead = shareHeads(kernel.byQuery, kernel.statistics, kernel);
  for (const Func &stage : {kernel.terms, kernel.weights, kernel.shares})
    scheduleStage(stage, kernel, eachHead);
  for (PartnerKernel::Dots *dots : {&kernel.scores, &kernel.pulls})
    scheduleDots(*dots, kernel.part, {kernel.terms, kernel.visible});
  for (Fold *fold : {&kernel.peak, &kernel.total, &kernel.mean})
    scheduleFold(*fold, kernel.lane, eachHead);
}

void GpuScheduler::schedule(KeyGradientKernel &kernel) const {
  scheduleMixture(kernel.queries, kernel.lane, kernel.byKey, kernel.byKey);
  scheduleMixture(kernel.gradients, kernel.lane, kernel.byValue, kernel.byValue);
  scheduleStage(kernel.shares, kernel, shareHeads(kernel.byKey, kernel.byValue, kernel));
  for (PartnerKernel::Dots *dots : {&kernel.scores, &kernel.pulls})
    scheduleDots(*dots, kernel.part, {kernel.shares, kernel.visible});
}

// Here a block takes one element of the table, and its threads the queries.
void GpuScheduler::schedule(TableGradientKernel &kernel) const {
  const Var element("element"), one("one");
  kernel.output.update()
      .split(kernel.column, element, one, 1)
      .gpu_threads(one)
      .gpu_blocks(element, kernel.row);
  scheduleFold(kernel.gathered, kernel.lane, {kernel.output, element});
  // Inlined, they are computed only for the keys that pass the tests.
  for (PartnerKernel::Dots *dots : {&kernel.scores, &kernel.pulls})
    scheduleDots(*dots, kernel.part, LoopLevel::inlined());
}

} // namespace heddle
