#pragma once

#include "compiler/kernels/Attention.h"
#include "compiler/kernels/Training.h"
#include "compiler/target/Isa.h"

#include <limits>

namespace heddle {

/// How one kind of machine runs each kind of kernel.
class Scheduler {
public:
  static constexpr int64_t anyRows = std::numeric_limits<int32_t>::max();

  virtual ~Scheduler() = default;

  /// The row counts up to which a matrix product gets a form of its own; the last is `anyRows`.
  [[nodiscard]] virtual std::vector<int64_t> rowLimits(LinearOp op) const = 0;
  [[nodiscard]] virtual LinearKernel::Bytes bytes(int64_t /*rowLimit*/) const {
    return LinearKernel::Bytes::Plain;
  }
  [[nodiscard]] virtual PartnerKernel::Blocking attentionBlocking() const = 0;
  [[nodiscard]] virtual Summing summing() const { return {}; }

  virtual void schedule(LinearKernel &kernel, int64_t rowLimit) const = 0;
  virtual void schedule(AttentionKernel &kernel) const = 0;
  virtual void schedule(RowKernel &kernel) const = 0;
  virtual void schedule(AppendKernel &kernel) const = 0;
  virtual void schedule(ScanKernel &kernel) const = 0;
  virtual void schedule(CandidatesKernel &kernel) const = 0;

  // Only a trainer has these.
  virtual void schedule(QueryGradientKernel &kernel) const = 0;
  virtual void schedule(KeyGradientKernel &kernel) const = 0;
  virtual void schedule(TableGradientKernel &kernel) const = 0;
  virtual void schedule(PackKernel &kernel) const = 0;
  virtual void schedule(AccumulateKernel &kernel) const = 0;
  virtual void schedule(OuterKernel &kernel) const = 0;
  virtual void schedule(ScatterKernel &kernel) const = 0;
  virtual void schedule(AdamKernel &kernel) const = 0;

  /// Adds the lowering passes that Halide lacks for this machine.
  virtual void addLoweringPasses(Halide::Pipeline &pipeline, mlir::Operation *heavy,
                                 int64_t rowLimit) const = 0;
};

/// Has all outputs share the loop `row`, which each has scheduled alike, and returns it.
inline Halide::LoopLevel shareLoop(std::vector<Halide::Func> outputs, const Halide::Var &row) {
  for (Halide::Func &output : llvm::drop_begin(outputs))
    output.compute_with(outputs.front(), row);
  return {outputs.front(), row};
}

} // namespace heddle
