#include "compiler/schedules/Cpu.h"
#include "compiler/schedules/CpuStages.h"
#include "runtime/Program.h"

using namespace Halide;

namespace heddle {

void CpuScheduler::schedule(RowKernel &kernel) const {
  // Four registers of floats narrow to one of bytes.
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
  for (Fold &fold : kernel.folds)
    scheduleFold(fold, kernel.lane, eachRow);
}

void CpuScheduler::schedule(AppendKernel &kernel) const {
  kernel.result.output.update()
      .reorder(kernel.lane, kernel.block, kernel.result.rows)
      .vectorize(kernel.lane, isa.lanes);
}

// Sequences share no rows, so they can run in parallel.
void CpuScheduler::schedule(ScanKernel &kernel) const {
  kernel.output.update()
      .reorder(kernel.lane, kernel.block, kernel.steps, kernel.rows)
      .vectorize(kernel.lane, isa.lanes)
      .allow_race_conditions()
      .parallel(kernel.rows);
}

void CpuScheduler::schedule(CandidatesKernel &kernel) const {
  const Var lane = kernel.lane, column = kernel.column;
  const LoopLevel eachRow = shareRowLoop({kernel.scores, kernel.tokens}, kernel.row);
  scheduleFold(kernel.peak, lane, eachRow);
  scheduleFold(kernel.total, lane, eachRow);

  // Contenders come in whole families.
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

} // namespace heddle
