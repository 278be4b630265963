#include "compiler/schedules/Cpu.h"
#include "compiler/schedules/CpuStages.h"
#include "compiler/target/Layout.h"

using namespace Halide;

namespace heddle {
namespace {

constexpr int wholeBlock = blockWidth;

/// For a stage over (column, row) that is bound by memory.
void stream(Stage stage, const Variables &vars, int extent, const Isa &isa) {
  constexpr int elementsPerTask = 4096;
  stage.vectorize(vars.column, std::min(extent, isa.lanes))
      .parallel(vars.row, std::max(elementsPerTask / extent, 1), TailStrategy::GuardWithIf);
}

} // namespace

void CpuScheduler::schedule(PackKernel &kernel) const {
  const Var lane = kernel.lane, column = kernel.column;
  const Var vector("vector"), slab("slab"), task("task");
  // A task writes 4 KB at a time. Where it gathers, it uses up each cache line before going on.
  kernel.output.split(column, slab, column, 16, TailStrategy::GuardWithIf)
      .split(lane, vector, lane, isa.lanes * 4 / kernel.output.type().bytes())
      .vectorize(lane);
  if (!kernel.readsRuns)
    kernel.output.reorder(lane, column, vector);
  kernel.output.fuse(slab, kernel.block, task).parallel(task, 4, TailStrategy::GuardWithIf);
}

void CpuScheduler::schedule(AccumulateKernel &kernel) const {
  const Var column = kernel.column, strip("strip");
  if (!kernel.partial.defined()) {
    stream(kernel.output.update(), kernel, kernel.extent, isa);
    return;
  }
  const int width = std::min({kernel.extent, wholeBlock, isa.lanes * isa.registers / 2});
  Func sums = kernel.partial.in();
  keep(sums, LoopLevel::root())
      .bound(column, 0, kernel.extent)
      .split(column, strip, column, width)
      .vectorize(column)
      .parallel(kernel.block);
  keep(kernel.partial, {sums, strip}).vectorize(column);
  kernel.partial.update().reorder(column, kernel.run).vectorize(column);
  kernel.output.update()
      .split(column, strip, column, width)
      .reorder(column, kernel.runs, strip)
      .vectorize(column);
}

void CpuScheduler::schedule(OuterKernel &kernel) const {
  const Var column = kernel.column, row = kernel.row;
  const Var strip("strip"), tiles("tiles"), across("across"), down("down"), task("task");
  const Tile tile = chooseTile(isa, /*group=*/1, anyRows);
  const int width = std::min(kernel.extent, tile.vectors * isa.lanes);

  // A task owns a square of the output, about a block wide, and takes all tokens through it.
  kernel.output.update()
      .split(column, across, column, std::min(kernel.extent, wholeBlock))
      .split(column, strip, column, width)
      .split(row, tiles, row, tile.rows, TailStrategy::GuardWithIf)
      .split(tiles, down, tiles, (wholeBlock + tile.rows - 1) / tile.rows,
             TailStrategy::GuardWithIf)
      .reorder(column, row, tiles, strip, kernel.runs, across, down)
      .fuse(across, down, task)
      .vectorize(column)
      .unroll(row)
      .never_partition_all()
      .parallel(task);

  // Rows lie a power of two apart, as a rule, and would crowd a few sets of the first-level cache.
  // A copy of the strip stays there for all of its tiles.
  keep(kernel.right, {kernel.output, strip}).bound_extent(column, width).vectorize(column);
  keep(kernel.partial, {kernel.output, tiles})
      .bound_extent(column, width)
      .bound_extent(row, tile.rows);
  kernel.partial.vectorize(column).unroll(row);
  kernel.partial.update().reorder(column, row, kernel.run).vectorize(column).unroll(row);
}

// Any row can add to any other, so threads can share only the columns.
void CpuScheduler::schedule(ScatterKernel &kernel) const {
  const Var column = kernel.column, strip("strip");
  if (kernel.extent == 1) {
    kernel.output.update().unscheduled();
    return;
  }
  kernel.output.update()
      .split(column, strip, column, wholeBlock)
      .reorder(column, kernel.source.x, kernel.source.y, strip)
      .vectorize(column)
      .parallel(strip);
}

void CpuScheduler::schedule(AdamKernel &kernel) const {
  for (int stage = 0; stage < kernel.output.num_update_definitions(); stage++)
    stream(kernel.output.update(stage), kernel, kernel.extent, isa);
}

} // namespace heddle
