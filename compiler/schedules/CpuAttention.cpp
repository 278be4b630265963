// The schedules of attention and its gradients on a CPU. A thread takes a row at a time in a
// decoder's step and in training, and else tiles of rows.
#include "compiler/kernels/Attention.h"
#include "compiler/schedules/Schedules.h"

using namespace Halide;

namespace heddle::cpu {
namespace {

/// The order in which a target's queries are summed. It is the same on all processors, and in a
/// step as in a whole sequence, so that all of those round alike. Sentences are short: blocks of
/// more than 8 keys would mostly hold padding.
constexpr AttentionLayout::Order decoderOrder = {
    .softmaxParts = 8, .dotParts = 8, .readsTwoColumns = true};

// A step reads its keys from a cache. Training does not, and may round as suits the processor. A
// strip's sums take half the registers.
RowAttention::Blocking rowBlocking(AttendingOpInterface op, const Isa &isa) {
  AttentionLayout::Order order = decoderOrder;
  if (!isCache(op.getKey().getType()))
    order.dotParts = isa.lanes;
  return {.order = order, .strip = isa.lanes * isa.registers / 2};
}

/// Keeps a stage of the inner loop for one iteration of `level`. All heads take a block of inner
/// tokens in turn, so that each inner token's row is read from end to end.
void scheduleStage(Func &stage, const RowAttention &kernel, const LoopLevel &level) {
  const Var lane = kernel.lane, head = kernel.block;
  keep(stage, level).reorder_storage(lane, head, kernel.innerBlock, kernel.row);
  stage.update().reorder(lane, head, kernel.visible).vectorize(lane);
}

/// Each inner token of a block has a vector of sums, and all are reduced at once for `consumer`.
void scheduleDots(RowAttention::Dots &dots, const RowAttention &kernel, const Func &consumer) {
  const Var lane = kernel.lane, part = kernel.part, head = kernel.block;
  const RVar plane = dots.along.x, step = dots.along.y;
  dots.partial.update().reorder(part, plane, lane, step).vectorize(part).unroll(plane);
  if (kernel.keysLieInRuns()) {
    // One key after the other makes a single stream, which the processor prefetches by itself.
    Func vectors = dots.partial.in();
    keep(vectors, {consumer, kernel.visible}).reorder(part, head, lane).vectorize(part);
    keep(dots.partial, {vectors, head}).vectorize(part).update().unroll(step);
  } else {
    // The block's keys are read side by side, and so wait for memory together.
    keep(dots.partial, {consumer, head}).vectorize(part).unroll(lane).update().unroll(lane);
  }
  keep(dots.total, {consumer, head}).vectorize(lane);
  dots.total.update().reorder(dots.across, lane).atomic().vectorize(dots.across).vectorize(lane);
}

/// Cuts a head of `stores`, a stage of `output`, into strips.
void scheduleWeightedSum(RowAttention::WeightedSum &weighted, const RowAttention &kernel,
                         const Func &output, Stage stores) {
  const Var lane = kernel.lane, plane = kernel.plane, strip("strip");
  stores.split(lane, strip, lane, weighted.strip).vectorize(lane);
  keep(weighted.sum, {output, strip}).vectorize(lane).unroll(plane);
  weighted.sum.update()
      .reorder(lane, plane, weighted.tokens.x, weighted.tokens.y)
      .vectorize(lane)
      .unroll(plane);
}

void schedule(AttentionKernel<RowAttention> &kernel) {
  const Var lane = kernel.lane, head = kernel.block;
  Func &output = kernel.result.output;
  const RVar rows = kernel.result.rows;

  // No two rows share a slot, so they can be stored in parallel.
  output.update().reorder(lane, head, rows).allow_race_conditions().parallel(rows);
  scheduleWeightedSum(kernel.values, kernel, output, output.update());

  const LoopLevel eachRow(output, rows), eachHead(output, head);
  if (kernel.scores.split.planes > 1)
    keep(kernel.scores.own, eachRow)
        .reorder(kernel.plane, kernel.column)
        .unroll(kernel.plane)
        .vectorize(kernel.column, kernel.scores.split.parts);
  scheduleStage(kernel.logits, kernel, eachRow);
  scheduleDots(kernel.scores, kernel, kernel.logits);
  scheduleReduction(kernel.peak, lane, eachHead);
  scheduleStage(kernel.weights, kernel, eachHead);
  scheduleReduction(kernel.total, lane, eachHead);
  if (kernel.kept.defined())
    scheduleStage(kernel.kept, kernel, eachHead);
}

void schedule(QueryGradientKernel &kernel) {
  scheduleWeightedSum(kernel.keys, kernel, kernel.byQuery, kernel.byQuery);
  const LoopLevel eachRow = shareRowLoop({kernel.byQuery, kernel.statistics}, kernel.row);
  for (Func stage : {kernel.terms, kernel.weights, kernel.byDot})
    scheduleStage(stage, kernel, eachRow);
  for (RowAttention::Dots *dots : {&kernel.scores, &kernel.byWeight})
    scheduleDots(*dots, kernel, kernel.terms);
  for (RowReduction *reduction : {&kernel.peak, &kernel.total, &kernel.mean})
    scheduleReduction(*reduction, kernel.lane, eachRow);
}

void schedule(KeyGradientKernel &kernel) {
  scheduleWeightedSum(kernel.queries, kernel, kernel.byKey, kernel.byKey);
  scheduleWeightedSum(kernel.gradients, kernel, kernel.byValue, kernel.byValue);
  scheduleStage(kernel.factors, kernel, shareRowLoop({kernel.byKey, kernel.byValue}, kernel.row));
  for (RowAttention::Dots *dots : {&kernel.scores, &kernel.byWeight})
    scheduleDots(*dots, kernel, kernel.factors);
}

// Any row can add to any element, so one thread takes them all, in order.
void schedule(TableGradientKernel &kernel) {
  kernel.gradient.update().unscheduled();
  scheduleStage(kernel.amounts, kernel, {kernel.gradient, kernel.all.z});
  for (RowAttention::Dots *dots : {&kernel.scores, &kernel.byWeight})
    scheduleDots(*dots, kernel, kernel.amounts);
}

// Both products keep their sums in half the registers. More tiles would share a copy of the keys,
// but leave the threads fewer tasks.
TiledAttention::Blocking tileBlocking(AttentionOp op, const Isa &isa) {
  // A source's queries are never in a step, and so need not split their dot products.
  AttentionLayout::Order order = decoderOrder;
  if (sideOf(op.getType()) == Domain::Source)
    order.dotParts = 1;
  constexpr int members = 16, band = 4;
  const int sums = isa.lanes * isa.registers / 2;
  return {.order = order,
          .members = members,
          .tiles = 8,
          .keys = std::min(sums / members, 8),
          .band = band,
          .strip = sums / band};
}

void schedule(AttentionKernel<TiledAttention> &kernel) {
  const Var lane = kernel.lane, head = kernel.block, key = kernel.innerBlock;
  const Var member = kernel.member, group("group"), strip("strip");
  const RVar task("task");
  const RDom &stores = kernel.stores, &visible = kernel.visible;
  Func &output = kernel.result.output;

  // A task takes some tiles through one group of heads, which share their keys and values.
  output.update()
      .split(head, group, head, kernel.headsPerGroup)
      .split(lane, strip, lane, kernel.values.strip)
      .reorder(lane, stores.x, strip, stores.y, head, stores.z, stores.w, group)
      .allow_race_conditions()
      .fuse(stores.w, group, task)
      .vectorize(lane)
      .never_partition_all()
      .parallel(task);
  for (Func copy : {kernel.keyCopy, kernel.valueCopy})
    keep(copy, {output, task})
        .bound_extent(head, 1)
        .update()
        .vectorize(kernel.column)
        .never_partition_all();

  const LoopLevel eachHead(output, head);
  keep(kernel.queries, eachHead).vectorize(kernel.column).never_partition_all();
  keep(kernel.transposed, eachHead).vectorize(lane);
  Func dots = kernel.dotParts.in();
  keep(dots, {kernel.logits, visible.y}).vectorize(lane).unroll(key);
  keep(kernel.dotParts, {dots, kernel.part}).vectorize(lane).unroll(key);
  kernel.dotParts.update()
      .reorder(lane, key, kernel.along.x, kernel.along.y)
      .vectorize(lane)
      .unroll(key)
      .unroll(kernel.along.x);
  for (Func func : {kernel.peak.parts, kernel.peak.total, kernel.total.parts, kernel.total.total})
    keep(func, eachHead).vectorize(lane);
  for (Func stage :
       {kernel.logits, kernel.peak.parts, kernel.weights, kernel.total.parts, kernel.kept})
    if (stage.defined())
      keep(stage, eachHead)
          .update()
          .reorder(lane, visible.x, visible.y)
          .vectorize(lane)
          .never_partition_all();

  Func &sum = kernel.values.sum;
  keep(sum, {output, strip}).vectorize(lane).unroll(member);
  sum.update().reorder(lane, member, kernel.values.tokens).vectorize(lane).unroll(member);
}

} // namespace

bool defineAttention(mlir::Operation *heavy, Interface &interface, const Isa &isa) {
  auto attending = llvm::dyn_cast<AttendingOpInterface>(heavy);
  if (!attending)
    return false;
  const RowAttention::Blocking rows = rowBlocking(attending, isa);
  const auto define = [](auto kernel) { schedule(kernel); };
  if (auto op = llvm::dyn_cast<AttentionOp>(heavy); op && op.getRowwise())
    define(AttentionKernel<RowAttention>(op, interface, rows));
  else if (op)
    define(AttentionKernel<TiledAttention>(op, interface, tileBlocking(op, isa)));
  else if (auto op = llvm::dyn_cast<QueryGradientOp>(heavy))
    define(QueryGradientKernel(op, interface, rows));
  else if (auto op = llvm::dyn_cast<KeyGradientOp>(heavy))
    define(KeyGradientKernel(op, interface, rows));
  else
    define(TableGradientKernel(llvm::cast<TableGradientOp>(heavy), interface, rows, /*lanes=*/0));
  return true;
}

} // namespace heddle::cpu
