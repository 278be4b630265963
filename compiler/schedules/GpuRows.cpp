#include "compiler/Layout.h"
#include "compiler/schedules/Gpu.h"

using namespace Halide;

namespace heddle {
namespace {

/// In a block: one for each lane of a fold.
constexpr int threads = blockWidth;
/// What a row may keep in shared memory. OpenCL promises no more.
constexpr int sharedBytes = 32 * 1024;

Func &share(Func &func, const LoopLevel &level) {
  return func.compute_at(level).store_in(MemoryType::GPUShared);
}

/// Deals `column` out to the threads in turn, and returns the loop over the turns.
Var deal(Stage stage, const Var &column) {
  const Var turn("turn"), thread("thread");
  stage.split(column, turn, thread, threads, TailStrategy::GuardWithIf)
      .reorder(turn, thread)
      .gpu_threads(thread);
  return turn;
}

/// Each thread folds its lane in a register, and then one thread folds the lanes.
void scheduleFold(Fold &fold, const Var &lane, const LoopLevel &level) {
  Func published = fold.lanes.in();
  share(published, level).gpu_threads(lane);
  fold.lanes.compute_at(published, lane).store_in(MemoryType::Register);

  // Outside a loop over threads, Halide would put a barrier after each unrolled statement.
  const Var rest("rest"), one("one");
  Func total = fold.total.in();
  share(total, level).split(Var::outermost(), rest, one, 1).gpu_threads(one);
  fold.total.compute_at(total, one).store_in(MemoryType::Register).update().unroll(fold.across);
}

/// Lets several of a fold's loads be in flight at once.
void unrollFold(Fold &fold) {
  const auto blocks = static_cast<int>(Internal::as_const_int(fold.blocks.x.extent()).value_or(1));
  fold.lanes.update().unroll(fold.blocks, std::min(blocks, 16), TailStrategy::GuardWithIf);
}

/// Gives each row of all outputs one block, and returns that loop.
LoopLevel shareBlocks(std::vector<Func> outputs, const Var &row) {
  for (Func &output : outputs)
    output.gpu_blocks(row);
  return shareLoop(std::move(outputs), row);
}

} // namespace

void GpuScheduler::schedule(RowKernel &kernel) const {
  const auto spread = [&](RowKernel::Stage &stage) {
    stage.func.bound(kernel.column, 0, stage.extent);
    const Var turn = deal(stage.func, kernel.column);
    stage.func.unroll(turn, std::clamp(stage.extent / threads, 1, 16), TailStrategy::GuardWithIf);
  };
  std::vector<Func> outputs;
  for (RowKernel::Stage &stage : kernel.outputs) {
    spread(stage);
    outputs.push_back(stage.func);
  }
  const LoopLevel eachRow = shareBlocks(outputs, kernel.row);

  // What does not fit is computed again at each use.
  int room = sharedBytes - static_cast<int>(kernel.folds.size() * (threads + 1) * sizeof(float));
  for (RowKernel::Stage &stage : kernel.kept) {
    if (const int bytes = stage.extent * stage.func.type().bytes(); bytes <= room) {
      room -= bytes;
      share(stage.func, eachRow);
      spread(stage);
    }
  }
  for (Fold &fold : kernel.folds) {
    scheduleFold(fold, kernel.lane, eachRow);
    unrollFold(fold);
  }
}

void GpuScheduler::schedule(AppendKernel &kernel) const {
  kernel.result.output.update()
      .reorder(kernel.lane, kernel.result.rows, kernel.block)
      .allow_race_conditions()
      .gpu_threads(kernel.lane)
      .gpu_blocks(kernel.result.rows, kernel.block);
}

// A thread takes one column through one sequence, and so reads back only what it wrote.
void GpuScheduler::schedule(ScanKernel &kernel) const {
  kernel.output.update()
      .reorder(kernel.steps, kernel.lane, kernel.rows, kernel.block)
      .allow_race_conditions()
      .gpu_threads(kernel.lane)
      .gpu_blocks(kernel.rows, kernel.block);
}

// A thread takes a key, and reads it 16 bytes at a time.
PartnerKernel::Blocking GpuScheduler::attentionBlocking() const {
  return {.partners = threads, .dotLanes = isa.lanes};
}

// A block takes one head of one row: its threads are first the keys, and then the values' columns.
void GpuScheduler::schedule(AttentionKernel &kernel) const {
  const Var lane = kernel.lane, head = kernel.block;
  Func &output = kernel.result.output;
  Stage stores = output.update().reorder(lane, kernel.result.rows, head);
  stores.allow_race_conditions().gpu_blocks(kernel.result.rows, head);
  kernel.values.sum.compute_at(output, deal(stores, lane)).store_in(MemoryType::Register);

  const LoopLevel eachHead(output, kernel.result.rows), eachKey(kernel.logits, kernel.visible);
  for (Func func : {kernel.logits, kernel.weights})
    share(func, eachHead).update().reorder(kernel.visible, lane).gpu_threads(lane);
  kernel.scores.partial.compute_at(eachKey).store_in(MemoryType::Register).vectorize(kernel.part);
  kernel.scores.partial.update()
      .reorder(kernel.part, kernel.scores.along)
      .vectorize(kernel.part)
      .unroll(kernel.scores.along);
  kernel.scores.total.compute_at(eachKey)
      .store_in(MemoryType::Register)
      .update()
      .unroll(kernel.scores.across);
  scheduleFold(kernel.peak, lane, eachHead);
  scheduleFold(kernel.total, lane, eachHead);
}

void GpuScheduler::schedule(CandidatesKernel &kernel) const {
  const Var lane = kernel.lane, column = kernel.column;
  deal(kernel.scores, column);
  deal(kernel.tokens, column);
  const LoopLevel eachRow = shareBlocks({kernel.scores, kernel.tokens}, kernel.row);
  scheduleFold(kernel.peak, lane, eachRow);
  scheduleFold(kernel.total, lane, eachRow);
  unrollFold(kernel.total);

  // The two lowest levels are too large to keep, and are read at only a few places a second time.
  for (CandidatesKernel::Level &level :
       llvm::drop_begin(kernel.levels, std::min<size_t>(2, kernel.levels.size())))
    share(level.maxima, eachRow).reorder(kernel.block, lane).gpu_threads(lane);
  for (CandidatesKernel::Level &level : kernel.levels) {
    for (Func func : {level.node, level.value, level.rank.in(), level.chosen.in()})
      deal(share(func, eachRow).bound_extent(kernel.row, 1), column);
    for (Func func : {level.rank, level.chosen})
      func.compute_at(func.in(), Var("turn")).store_in(MemoryType::Register);
  }
}

} // namespace heddle
