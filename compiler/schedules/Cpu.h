#pragma once

#include "compiler/kernels/Narrow.h"
#include "compiler/schedules/Scheduler.h"

namespace heddle {

/// Schedules for a processor with vector registers. They differ between instruction sets only by
/// the numbers in the Isa.
class CpuScheduler : public Scheduler {
public:
  explicit CpuScheduler(const Isa &isa) : isa(isa) {}

  // CpuLinear.cpp
  [[nodiscard]] std::vector<int64_t> rowLimits(LinearOp op) const override;
  [[nodiscard]] LinearKernel::Bytes bytes(int64_t rowLimit) const override;
  void schedule(LinearKernel &kernel, int64_t rowLimit) const override;
  void addLoweringPasses(Halide::Pipeline &pipeline, mlir::Operation *heavy,
                         int64_t rowLimit) const override;

  // CpuRows.cpp: the kernels that finish one row before they begin the next.
  void schedule(RowKernel &kernel) const override;
  void schedule(AppendKernel &kernel) const override;
  void schedule(ScanKernel &kernel) const override;
  void schedule(CandidatesKernel &kernel) const override;

  // CpuAttention.cpp
  [[nodiscard]] PartnerKernel::Blocking attentionBlocking() const override;
  void schedule(AttentionKernel &kernel) const override;
  void schedule(QueryGradientKernel &kernel) const override;
  void schedule(KeyGradientKernel &kernel) const override;
  void schedule(TableGradientKernel &kernel) const override;

  // CpuTraining.cpp
  void schedule(PackKernel &kernel) const override;
  void schedule(AccumulateKernel &kernel) const override;
  void schedule(OuterKernel &kernel) const override;
  void schedule(ScatterKernel &kernel) const override;
  void schedule(AdamKernel &kernel) const override;

  // CpuNarrow.cpp: training in 16-bit integers, for which only CPUs have instructions.
  void schedule(NarrowRowsKernel &kernel) const;
  void schedule(NarrowColumnsKernel &kernel) const;
  void schedule(NarrowOuterKernel &kernel) const;

private:
  const Isa &isa;
};

} // namespace heddle
