#pragma once

#include "compiler/schedules/Scheduler.h"

namespace heddle {

/// Schedules for a processor with vector registers. They differ between instruction sets only by
/// the numbers in the Isa.
class CpuScheduler : public Scheduler {
public:
  explicit CpuScheduler(const Isa &isa) : isa(isa) {}

  // CpuLinear.cpp
  [[nodiscard]] std::vector<int64_t> rowLimits(LinearOp op) const override;
  [[nodiscard]] bool needsSignedBytes() const override;
  void schedule(LinearKernel &kernel, int64_t rowLimit) const override;
  void addLoweringPasses(Halide::Pipeline &pipeline) const override;

  // CpuRows.cpp: the kernels that finish one row before they begin the next.
  [[nodiscard]] AttentionKernel::Blocking attentionBlocking() const override;
  void schedule(AttentionKernel &kernel) const override;
  void schedule(RowKernel &kernel) const override;
  void schedule(AppendKernel &kernel) const override;
  void schedule(CandidatesKernel &kernel) const override;

private:
  const Isa &isa;
};

} // namespace heddle
