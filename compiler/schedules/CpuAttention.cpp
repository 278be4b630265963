#include "compiler/schedules/Cpu.h"
#include "compiler/schedules/CpuStages.h"

using namespace Halide;

namespace heddle {
namespace {

/// Keeps a stage over partners for one iteration of `level`. All heads take a block of partners in
/// turn, so that each partner's row is read from end to end.
void scheduleStage(Func &stage, const PartnerKernel &kernel, const LoopLevel &level) {
  const Var lane = kernel.lane, head = kernel.block;
  keep(stage, level).reorder_storage(lane, head, kernel.partnerBlock, kernel.row);
  stage.update().reorder(lane, head, kernel.visible).vectorize(lane);
}

/// Each partner of a block has a register of sums, and all are folded at once for `consumer`.
void scheduleDots(PartnerKernel::Dots &dots, const PartnerKernel &kernel, const Func &consumer) {
  const Var lane = kernel.lane, part = kernel.part;
  const LoopLevel eachBlock(consumer, kernel.block);
  keep(dots.partial, eachBlock).vectorize(part).unroll(lane);
  dots.partial.update().reorder(part, lane, dots.along).vectorize(part).unroll(lane);
  keep(dots.total, eachBlock).vectorize(lane);
  dots.total.update().reorder(dots.across, lane).atomic().vectorize(dots.across).vectorize(lane);
}

/// Cuts a head of `stores`, a stage of `output`, into strips.
void scheduleMixture(PartnerKernel::Mixture &mixture, const Var &lane, const Func &output,
                     Stage stores) {
  const Var strip("strip");
  stores.split(lane, strip, lane, mixture.strip).vectorize(lane);
  keep(mixture.sum, {output, strip}).vectorize(lane);
  mixture.sum.update().reorder(lane, mixture.partners.x, mixture.partners.y).vectorize(lane);
}

} // namespace

// Sentences are short: blocks of more than 8 keys would mostly hold padding. A strip's sums take
// half the registers.
PartnerKernel::Blocking CpuScheduler::attentionBlocking() const {
  return {.partners = 8, .dotLanes = isa.lanes, .strip = isa.lanes * isa.registers / 2};
}

void CpuScheduler::schedule(AttentionKernel &kernel) const {
  const Var lane = kernel.lane, head = kernel.block;
  Func &output = kernel.result.output;
  const RVar rows = kernel.result.rows;

  // No two rows share a slot, so they can be stored in parallel.
  output.update().reorder(lane, head, rows).allow_race_conditions().parallel(rows);
  scheduleMixture(kernel.values, lane, output, output.update());

  const LoopLevel eachRow(output, rows), eachHead(output, head);
  scheduleStage(kernel.logits, kernel, eachRow);
  scheduleDots(kernel.scores, kernel, kernel.logits);
  scheduleFold(kernel.peak, lane, eachHead);
  scheduleStage(kernel.weights, kernel, eachHead);
  scheduleFold(kernel.total, lane, eachHead);
  if (kernel.kept.defined())
    scheduleStage(kernel.kept, kernel, eachHead);
}

void CpuScheduler::schedule(QueryGradientKernel &kernel) const {
  scheduleMixture(kernel.keys, kernel.lane, kernel.byQuery, kernel.byQuery);
  const LoopLevel eachRow = shareRowLoop({kernel.byQuery, kernel.statistics}, kernel.row);
  for (Func stage : {kernel.terms, kernel.weights, kernel.shares})
    scheduleStage(stage, kernel, eachRow);
  for (PartnerKernel::Dots *dots : {&kernel.scores, &kernel.pulls})
    scheduleDots(*dots, kernel, kernel.terms);
  for (Fold *fold : {&kernel.peak, &kernel.total, &kernel.mean})
    scheduleFold(*fold, kernel.lane, eachRow);
}

void CpuScheduler::schedule(KeyGradientKernel &kernel) const {
  scheduleMixture(kernel.queries, kernel.lane, kernel.byKey, kernel.byKey);
  scheduleMixture(kernel.gradients, kernel.lane, kernel.byValue, kernel.byValue);
  scheduleStage(kernel.shares, kernel, shareRowLoop({kernel.byKey, kernel.byValue}, kernel.row));
  for (PartnerKernel::Dots *dots : {&kernel.scores, &kernel.pulls})
    scheduleDots(*dots, kernel, kernel.shares);
}

// Any row can add to any element, so one thread takes them all, in order.
void CpuScheduler::schedule(TableGradientKernel &kernel) const {
  kernel.output.update().unscheduled();
  scheduleStage(kernel.shares, kernel, {kernel.output, kernel.all.z});
  for (PartnerKernel::Dots *dots : {&kernel.scores, &kernel.pulls})
    scheduleDots(*dots, kernel, kernel.shares);
}

} // namespace heddle
