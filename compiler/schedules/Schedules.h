// The schedules, and what they have in common. Each file of this folder schedules one family of
// kernels, in the namespace `cpu` for processors with vector registers and in `gpu` for CUDA and
// OpenCL. The CPU's schedules differ between instruction sets only by the numbers in the Isa. On a
// GPU each kernel but Adam's is one launch, and needs no memory but its arguments, its blocks'
// shared memory and registers.
#pragma once

#include "compiler/kernels/Stages.h"
#include "compiler/lowering/Internals.h"
#include "compiler/target/Layout.h"
#include "compiler/target/WeightFormat.h"

#include <limits>

namespace heddle {

/// The row limit of a kernel's last form.
constexpr int64_t anyRows = std::numeric_limits<int32_t>::max();

// If `heavy` is an op of its family, each of these defines the kernel's algorithm in `interface`,
// schedules it for `isa` and returns true. Products and attention have such functions in `cpu` and
// `gpu`.
bool defineCandidatesKernel(mlir::Operation *heavy, Interface &interface, const Isa &isa);
bool defineInt16Kernel(mlir::Operation *heavy, Interface &interface, const Isa &isa);
bool defineSequenceKernel(mlir::Operation *heavy, Interface &interface, const Isa &isa);
bool defineTrainingKernel(mlir::Operation *heavy, Interface &interface, const Isa &isa);
/// The same for a kernel with no heavy op.
void defineRowKernel(Interface &interface, const Isa &isa);

/// Has all outputs share the loop `row`, which each has scheduled alike, and returns it.
inline Halide::LoopLevel shareLoop(std::vector<Halide::Func> outputs, const Halide::Var &row) {
  for (Halide::Func &output : llvm::drop_begin(outputs))
    output.compute_with(outputs.front(), row);
  return {outputs.front(), row};
}

namespace cpu {

/// Keeps `func` on the stack for one iteration of `level`, so that nothing is ever allocated.
/// (What Halide calls registers is stack that never falls back on the heap, whatever its size.)
inline Halide::Func &keep(Halide::Func &func, const Halide::LoopLevel &level) {
  return func.compute_at(level).store_in(Halide::MemoryType::Register);
}

/// All lanes stay in registers, as independent chains that hide the latency of an addition.
inline void scheduleReduction(RowReduction &reduction, const Halide::Var &lane,
                              const Halide::LoopLevel &level) {
  keep(reduction.total, level).update().atomic().vectorize(reduction.across);
  keep(reduction.lanes, level)
      .vectorize(lane)
      .update()
      .reorder(lane, reduction.blocks)
      .vectorize(lane);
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

/// The tile of a product that follows `plan`, in calls of up to `rowLimit` rows.
Tile chooseTile(const Isa &isa, const ProductPlan &plan, int64_t rowLimit);

/// The row counts up to which a product gets a form of its own; the last is `anyRows`.
std::vector<int64_t> rowLimits(LinearOp op, const Isa &isa);
bool defineProduct(mlir::Operation *heavy, Interface &interface, const Isa &isa, int64_t rowLimit);
bool defineAttention(mlir::Operation *heavy, Interface &interface, const Isa &isa);

/// Adds the lowering passes that Halide lacks for this processor. `heavy` may be null.
void addLoweringPasses(Halide::Pipeline &pipeline, mlir::Operation *heavy, const Isa &isa,
                       int64_t rowLimit);

/// Turns a panel of 4-bit weights into bytes on the stack. Two groups share each byte that is read.
void unpackPanel(Halide::Func &weight, const Variables &vars, const Isa &isa,
                 const Halide::LoopLevel &eachPanel);

} // namespace cpu

namespace wasm {

/// WebAssembly has a CPU's schedules for all else.
bool defineProduct(mlir::Operation *heavy, Interface &interface, const Isa &isa, int64_t rowLimit);

} // namespace wasm

namespace gpu {

/// The threads of a block that takes one row: one for each lane of a reduction.
constexpr int threads = blockWidth;
/// The most threads in any block. Some OpenCL devices allow no more.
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

/// Each thread reduces its lane in a register, and then one thread reduces the lanes.
inline void scheduleReduction(RowReduction &reduction, const Halide::Var &lane,
                              const Halide::LoopLevel &level) {
  Halide::Func published = reduction.lanes.in();
  share(published, level).gpu_threads(lane);
  inRegisters(reduction.lanes, {published, lane});

  // Outside a loop over threads, Halide would put a barrier after each unrolled statement.
  const Halide::Var rest("rest"), one("one");
  Halide::Func total = reduction.total.in();
  share(total, level).split(Halide::Var::outermost(), rest, one, 1).gpu_threads(one);
  inRegisters(reduction.total, {total, one}).update().unroll(reduction.across);
}

/// Lets several of a reduction's loads be in flight at once.
inline void unrollReduction(RowReduction &reduction) {
  const auto blocks = static_cast<int>(constantInteger(reduction.blocks.x.extent()).value_or(1));
  reduction.lanes.update().unroll(reduction.blocks, std::min(blocks, 16),
                                  Halide::TailStrategy::GuardWithIf);
}

/// Gives each row of all outputs one block, and returns that loop.
inline Halide::LoopLevel shareRowLoop(std::vector<Halide::Func> outputs, const Halide::Var &row) {
  for (Halide::Func &output : outputs)
    output.gpu_blocks(row);
  return shareLoop(std::move(outputs), row);
}

/// As for a CPU.
std::vector<int64_t> rowLimits(LinearOp op);
bool defineProduct(mlir::Operation *heavy, Interface &interface, const Isa &isa, int64_t rowLimit);
bool defineAttention(mlir::Operation *heavy, Interface &interface, const Isa &isa);

} // namespace gpu

} // namespace heddle
