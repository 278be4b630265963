#include "compiler/schedules/Gpu.h"
#include "compiler/schedules/GpuStages.h"
#include "runtime/Program.h"

using namespace Halide;
using namespace heddle::gpu;

namespace heddle {
namespace {

/// The floats in the least that a GPU fetches from memory.
constexpr int sector = 8;

/// A thread for each element of a stage over (column, row) that is bound by memory.
void stream(Stage stage, const Variables &vars, int extent) {
  const Var strip("strip"), band("band");
  const int width = std::min(extent, threads);
  // Only the grid's first dimension is as long as a vocabulary.
  stage.split(vars.column, strip, vars.column, width)
      .split(vars.row, band, vars.row, mostThreads / width, TailStrategy::GuardWithIf)
      .reorder(vars.column, vars.row, band, strip)
      .never_partition_all()
      .gpu_threads(vars.column, vars.row)
      .gpu_blocks(band, strip);
}

} // namespace

Summing GpuScheduler::summing() const {
  return {.runs = mostThreads / sector,
          .partialSums = std::numeric_limits<int>::max(),
          .runLength = HEDDLE_ROW_GRANULE,
          .owners = 256,
          .gatheringLanes = mostThreads};
}

// A thread takes a lane. Where that gathers, it uses up a sector before going on.
void GpuScheduler::schedule(PackKernel &kernel) const {
  const Var slab("slab");
  kernel.output.split(kernel.column, slab, kernel.column, sector, TailStrategy::GuardWithIf)
      .reorder(kernel.column, kernel.lane)
      .never_partition_all()
      .unroll(kernel.column)
      .gpu_threads(kernel.lane)
      .gpu_blocks(slab, kernel.block);
}

// A block takes a narrow strip, so that a bias makes many blocks, and a thread one run of a column.
void GpuScheduler::schedule(AccumulateKernel &kernel) const {
  const Var column = kernel.column, strip("strip");
  if (!kernel.partial.defined()) {
    stream(kernel.output.update(), kernel, kernel.extent);
    return;
  }
  kernel.output.update()
      .split(column, strip, column, std::min(kernel.extent, sector))
      .reorder(kernel.runs, column, strip, kernel.row)
      .unroll(kernel.runs)
      .gpu_threads(column)
      .gpu_blocks(strip, kernel.row);
  Func sums = kernel.partial.in();
  share(sums, {kernel.output, strip}).never_partition_all().gpu_threads(column, kernel.block);
  inRegisters(kernel.partial, {sums, column});
}

// A block is one owner. It reads all places, a slab at a time, and its threads are the columns.
void GpuScheduler::schedule(ScatterKernel &kernel) const {
  const RVar source = kernel.source.x, owner = kernel.source.y, slab("slab"), each("each"),
             one("one");
  const Var strip("strip"), thread("thread");
  Stage update = kernel.output.update().allow_race_conditions().never_partition_all();
  update.split(source, slab, each, 4 * threads, TailStrategy::GuardWithIf);
  if (kernel.extent == 1)
    update.split(owner, owner, one, 1)
        .reorder(each, one, slab, owner)
        .gpu_threads(one)
        .gpu_blocks(owner);
  else
    update.split(kernel.column, strip, thread, threads)
        .reorder(each, thread, slab, owner, strip)
        .gpu_threads(thread)
        .gpu_blocks(owner, strip);
  deal(share(kernel.place, {kernel.output, slab}), kernel.row);
}

void GpuScheduler::schedule(AdamKernel &kernel) const {
  for (int stage = 0; stage < kernel.output.num_update_definitions(); stage++)
    stream(kernel.output.update(stage), kernel, kernel.extent);
}

} // namespace heddle
