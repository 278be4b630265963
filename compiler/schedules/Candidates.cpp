// The schedules of the candidates: a thread of a CPU, or a block of a GPU, takes a row at a time.
#include "compiler/kernels/Candidates.h"
#include "compiler/schedules/Schedules.h"
#include "runtime/Program.h"

using namespace Halide;

namespace heddle {

namespace cpu {
namespace {

void schedule(CandidatesKernel &kernel) {
  const Var lane = kernel.lane, column = kernel.column;
  const LoopLevel eachRow = shareRowLoop({kernel.scores, kernel.tokens}, kernel.row);
  scheduleReduction(kernel.peak, lane, eachRow);
  scheduleReduction(kernel.total, lane, eachRow);

  // Contenders come in whole families, each of which is the children of one node.
  constexpr int family = CandidatesKernel::fanOut, most = HEDDLE_MAX_CANDIDATES * family;
  for (CandidatesKernel::Level &level : kernel.levels) {
    // A block is one vector, or each of its parts would repeat the prefetches.
    if (&level != &kernel.levels.front())
      keep(level.maxima, eachRow).vectorize(lane);
    for (Func func : {level.node, level.value, level.rank, level.chosen})
      keep(func, eachRow).bound_storage(column, most).bound_extent(kernel.row, 1);
    level.rank.vectorize(column, family)
        .update()
        .split(column, column, lane, family)
        .reorder(lane, level.contenders, column)
        .vectorize(lane);
    level.chosen.update().atomic().vectorize(level.contenders, family);
  }
}

} // namespace
} // namespace cpu

namespace gpu {
namespace {

void schedule(CandidatesKernel &kernel) {
  const Var lane = kernel.lane, column = kernel.column;
  deal(kernel.scores, column);
  deal(kernel.tokens, column);
  const LoopLevel eachRow = shareRowLoop({kernel.scores, kernel.tokens}, kernel.row);
  scheduleReduction(kernel.peak, lane, eachRow);
  scheduleReduction(kernel.total, lane, eachRow);
  unrollReduction(kernel.total);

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

} // namespace
} // namespace gpu

bool defineCandidatesKernel(mlir::Operation *heavy, Interface &interface, const Isa &isa) {
  auto op = llvm::dyn_cast<CandidatesOp>(heavy);
  if (!op)
    return false;
  CandidatesKernel kernel(op, interface);
  isa.isGpu() ? gpu::schedule(kernel) : cpu::schedule(kernel);
  return true;
}

} // namespace heddle
