// The schedules of the kernels that pack weights, sum gradients and update parameters.
#include "compiler/kernels/Training.h"
#include "compiler/schedules/Schedules.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace Halide;

namespace heddle {

namespace cpu {
namespace {

constexpr int wholeBlock = blockWidth;

/// For a stage over (column, row) that is bound by memory.
void stream(Stage stage, const Variables &vars, int extent, const Isa &isa) {
  constexpr int elementsPerTask = 4096;
  stage.vectorize(vars.column, std::min(extent, isa.lanes))
      .parallel(vars.row, std::max(elementsPerTask / extent, 1), TailStrategy::GuardWithIf);
}

void schedule(PackKernel &kernel, const Isa &isa) {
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

void schedule(AccumulateKernel &kernel, const Isa &isa) {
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

// Any row can add to any other, so threads can share only the columns.
void schedule(ScatterKernel &kernel, const Isa & /*isa*/) {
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

void schedule(AdamKernel &kernel, const Isa &isa) {
  for (int stage = 0; stage < kernel.output.num_update_definitions(); stage++)
    stream(kernel.output.update(stage), kernel, kernel.extent, isa);
}

} // namespace
} // namespace cpu

namespace gpu {
namespace {

/// The floats in a sector, which is the least that a GPU fetches from memory.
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

Summing summing() {
  return {
      .runs = mostThreads / sector, .partialSums = std::numeric_limits<int>::max(), .owners = 256};
}

// A thread takes a lane. Where that gathers, it uses up a sector before going on.
void schedule(PackKernel &kernel) {
  const Var slab("slab");
  kernel.output.split(kernel.column, slab, kernel.column, sector, TailStrategy::GuardWithIf)
      .reorder(kernel.column, kernel.lane)
      .never_partition_all()
      .unroll(kernel.column)
      .gpu_threads(kernel.lane)
      .gpu_blocks(slab, kernel.block);
}

// A block takes a strip of few columns, so that a bias makes many blocks, and a thread one run of a
// column.
void schedule(AccumulateKernel &kernel) {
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
void schedule(ScatterKernel &kernel) {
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

void schedule(AdamKernel &kernel) {
  for (int stage = 0; stage < kernel.output.num_update_definitions(); stage++)
    stream(kernel.output.update(stage), kernel, kernel.extent);
}

} // namespace
} // namespace gpu

bool defineTrainingKernel(mlir::Operation *heavy, Interface &interface, const Isa &isa) {
  const auto schedule = [&](auto kernel) {
    isa.isGpu() ? gpu::schedule(kernel) : cpu::schedule(kernel, isa);
    return true;
  };
  const Summing summing = isa.isGpu() ? gpu::summing() : Summing();
  return llvm::TypeSwitch<mlir::Operation *, bool>(heavy)
      .Case([&](PackOp op) { return schedule(PackKernel(op, interface)); })
      .Case([&](AccumulateOp op) { return schedule(AccumulateKernel(op, interface, summing)); })
      .Case<ScatterRowsOp, ScatterOp>(
          [&](auto op) { return schedule(ScatterKernel(op, interface, summing)); })
      .Case([&](AdamOp op) { return schedule(AdamKernel(op, interface)); })
      .Default(false);
}

} // namespace heddle
