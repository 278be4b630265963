// The schedules of a row kernel: a thread of a CPU, or a block of a GPU, takes a row at a time.
#include "compiler/kernels/RowKernel.h"
#include "compiler/schedules/Schedules.h"

using namespace Halide;

namespace heddle {

namespace cpu {
namespace {

void schedule(RowKernel &kernel, const Isa &isa) {
  // A vector fills a register in the type of the stage, so one of bytes is made from four of
  // floats.
  const auto vectorize = [&](RowKernel::Stage &stage) {
    stage.func.bound(kernel.column, 0, stage.extent);
    if (stage.extent > 1)
      stage.func.vectorize(kernel.column, isa.lanes * 4 / stage.func.type().bytes());
  };
  std::vector<Func> outputs;
  for (RowKernel::Stage &stage : kernel.outputs) {
    vectorize(stage);
    outputs.push_back(stage.func);
  }
  const LoopLevel eachRow = shareRowLoop(outputs, kernel.row);
  for (RowKernel::Stage &stage : kernel.kept) {
    keep(stage.func, eachRow);
    vectorize(stage);
  }
  // A block goes through all steps of a rotation in registers.
  for (auto &[steps, result] : kernel.rotations) {
    keep(result.func, eachRow)
        .bound(kernel.column, 0, result.extent)
        .split(kernel.column, kernel.block, kernel.lane, RotateOp::block)
        .vectorize(kernel.lane);
    for (Func &step : steps)
      keep(step, {result.func, kernel.block}).vectorize(kernel.column);
  }
  for (RowReduction &reduction : kernel.reductions)
    scheduleReduction(reduction, kernel.lane, eachRow);
}

} // namespace
} // namespace cpu

namespace gpu {
namespace {

/// What a row may keep in shared memory. OpenCL promises no more.
constexpr int sharedBytes = 32 * 1024;

void schedule(RowKernel &kernel) {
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
  const LoopLevel eachRow = shareRowLoop(outputs, kernel.row);

  // Between two barriers, a thread takes three steps of a rotation, from eight columns.
  std::vector<RowKernel::Stage> kept;
  for (const auto &[steps, result] : kernel.rotations)
    kept.insert(kept.end(), {result, {steps[3], result.extent}, {steps[0], result.extent}});
  llvm::append_range(kept, kernel.kept);

  // What does not fit is computed again at each use.
  int room =
      sharedBytes - static_cast<int>(kernel.reductions.size() * (threads + 1) * sizeof(float));
  for (RowKernel::Stage &stage : kept) {
    if (const int bytes = stage.extent * stage.func.type().bytes(); bytes <= room) {
      room -= bytes;
      share(stage.func, eachRow);
      spread(stage);
    }
  }
  for (RowReduction &reduction : kernel.reductions) {
    scheduleReduction(reduction, kernel.lane, eachRow);
    unrollReduction(reduction);
  }
}

} // namespace
} // namespace gpu

void defineRowKernel(Interface &interface, const Isa &isa) {
  RowKernel kernel(interface);
  isa.isGpu() ? gpu::schedule(kernel) : cpu::schedule(kernel, isa);
}

} // namespace heddle
