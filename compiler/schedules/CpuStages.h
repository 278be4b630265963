// What the CPU's schedules have in common.
#pragma once

#include "compiler/schedules/Scheduler.h"

namespace heddle {

/// Keeps `func` on the stack for one iteration of `level`, so that nothing is ever allocated.
/// (What Halide calls registers is stack that never falls back on the heap, whatever its size.)
inline Halide::Func &keep(Halide::Func &func, const Halide::LoopLevel &level) {
  return func.compute_at(level).store_in(Halide::MemoryType::Register);
}

/// All lanes stay in registers, as independent chains that hide the latency of an addition.
inline void scheduleFold(Fold &fold, const Halide::Var &lane, const Halide::LoopLevel &level) {
  keep(fold.total, level).update().atomic().vectorize(fold.across);
  keep(fold.lanes, level).vectorize(lane).update().reorder(lane, fold.blocks).vectorize(lane);
}

/// Puts all outputs in one parallel loop over rows, and returns that loop.
inline Halide::LoopLevel shareRowLoop(std::vector<Halide::Func> outputs, const Halide::Var &row) {
  for (Halide::Func &output : outputs)
    output.parallel(row);
  return shareLoop(std::move(outputs), row);
}

/// The sums of a matrix product that stay in registers for a whole pass.
struct Tile {
  int rows, vectors;
};

/// For a product with `group` elements in 32 bits, in calls of up to `rowLimit` rows.
Tile chooseTile(const Isa &isa, int group, int64_t rowLimit);

} // namespace heddle
