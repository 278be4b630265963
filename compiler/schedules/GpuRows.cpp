#include "compiler/schedules/Gpu.h"
#include "compiler/schedules/GpuStages.h"

using namespace Halide;
using namespace heddle::gpu;

namespace heddle {
namespace {

/// What a row may keep in shared memory. OpenCL promises no more.
constexpr int sharedBytes = 32 * 1024;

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
