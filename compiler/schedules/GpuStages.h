// What the GPU's schedules have in common.
#pragma once

#include "compiler/schedules/Scheduler.h"
#include "compiler/target/Layout.h"

namespace heddle::gpu {

/// In a block that takes one row: one for each lane of a fold.
constexpr int threads = blockWidth;
/// In any block. Some OpenCL devices allow no more.
constexpr int mostThreads = 256;

inline Halide::Func &share(Halide::Func &func, const Halide::LoopLevel &level) {
  return func.compute_at(level).store_in(Halide::MemoryType::GPUShared);
}

inline Halide::Func &inRegisters(Halide::Func &func, const Halide::LoopLevel &level) {
  return func.compute_at(level).store_in(Halide::MemoryType::Register);
}

/// Deals `column` out to the threads in turn, and returns the loop over the turns.
inline Halide::Var deal(Halide::Stage stage, const Halide::Var &column) {
  const Halide::Var turn("turn"), thread("thread");
  stage.split(column, turn, thread, threads, Halide::TailStrategy::GuardWithIf)
      .reorder(turn, thread)
      .gpu_threads(thread);
  return turn;
}

/// Each thread folds its lane in a register, and then one thread folds the lanes.
inline void scheduleFold(Fold &fold, const Halide::Var &lane, const Halide::LoopLevel &level) {
  Halide::Func published = fold.lanes.in();
  share(published, level).gpu_threads(lane);
  inRegisters(fold.lanes, {published, lane});

  // Outside a loop over threads, Halide would put a barrier after each unrolled statement.
  const Halide::Var rest("rest"), one("one");
  Halide::Func total = fold.total.in();
  share(total, level).split(Halide::Var::outermost(), rest, one, 1).gpu_threads(one);
  inRegisters(fold.total, {total, one}).update().unroll(fold.across);
}

} // namespace heddle::gpu
