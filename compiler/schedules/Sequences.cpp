// The schedules of the kernels that move rows along their sequences.
#include "compiler/kernels/Sequences.h"
#include "compiler/schedules/Schedules.h"

#include <llvm/ADT/TypeSwitch.h>

namespace heddle {

namespace cpu {
namespace {

void schedule(CopyKernel &kernel, const Isa &isa) {
  kernel.result.output.update()
      .reorder(kernel.lane, kernel.block, kernel.result.rows)
      .vectorize(kernel.lane, isa.lanes);
}

// Sequences share no rows, so they can run in parallel.
void schedule(ScanKernel &kernel, const Isa &isa) {
  kernel.output.update()
      .reorder(kernel.lane, kernel.block, kernel.steps, kernel.rows)
      .vectorize(kernel.lane, isa.lanes)
      .allow_race_conditions()
      .parallel(kernel.rows);
}

} // namespace
} // namespace cpu

namespace gpu {
namespace {

void schedule(CopyKernel &kernel) {
  kernel.result.output.update()
      .reorder(kernel.lane, kernel.result.rows, kernel.block)
      .allow_race_conditions()
      .gpu_threads(kernel.lane)
      .gpu_blocks(kernel.result.rows, kernel.block);
}

// A thread takes one column through one sequence, and so reads back only what it wrote.
void schedule(ScanKernel &kernel) {
  kernel.output.update()
      .reorder(kernel.steps, kernel.lane, kernel.rows, kernel.block)
      .allow_race_conditions()
      .gpu_threads(kernel.lane)
      .gpu_blocks(kernel.rows, kernel.block);
}

} // namespace
} // namespace gpu

bool defineSequenceKernel(mlir::Operation *heavy, Interface &interface, const Isa &isa) {
  const auto schedule = [&](auto kernel) {
    isa.isGpu() ? gpu::schedule(kernel) : cpu::schedule(kernel, isa);
    return true;
  };
  return llvm::TypeSwitch<mlir::Operation *, bool>(heavy)
      .Case<AppendOp, ShiftOp>([&](auto op) { return schedule(CopyKernel(op, interface)); })
      .Case([&](ScanOp op) { return schedule(ScanKernel(op, interface)); })
      .Default(false);
}

} // namespace heddle
