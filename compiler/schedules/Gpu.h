#pragma once

#include "compiler/schedules/Scheduler.h"

namespace heddle {

/// Schedules for CUDA and OpenCL. Each kernel but Adam's is one launch, and needs no memory but its
/// arguments, its blocks' shared memory and registers.
class GpuScheduler : public Scheduler {
public:
  explicit GpuScheduler(const Isa &isa) : isa(isa) {}

  // GpuLinear.cpp
  [[nodiscard]] std::vector<int64_t> rowLimits(LinearOp op) const override;
  void schedule(LinearKernel &kernel, int64_t rowLimit) const override;
  void schedule(OuterKernel &kernel) const override;
  void addLoweringPasses(Halide::Pipeline &pipeline, mlir::Operation *heavy,
                         int64_t rowLimit) const override;

  // GpuRows.cpp: the kernels that give each row a block of threads.
  void schedule(RowKernel &kernel) const override;
  void schedule(AppendKernel &kernel) const override;
  void schedule(ScanKernel &kernel) const override;
  void schedule(CandidatesKernel &kernel) const override;

  // GpuAttention.cpp
  [[nodiscard]] PartnerKernel::Blocking attentionBlocking() const override;
  void schedule(AttentionKernel &kernel) const override;
  void schedule(QueryGradientKernel &kernel) const override;
  void schedule(KeyGradientKernel &kernel) const override;
  void schedule(TableGradientKernel &kernel) const override;

  // GpuTraining.cpp
  [[nodiscard]] Summing summing() const override;
  void schedule(PackKernel &kernel) const override;
  void schedule(AccumulateKernel &kernel) const override;
  void schedule(ScatterKernel &kernel) const override;
  void schedule(AdamKernel &kernel) const override;

private:
  const Isa &isa;
};

} // namespace heddle
