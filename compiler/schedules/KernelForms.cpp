#include "compiler/schedules/KernelForms.h"

#include "compiler/schedules/Cpu.h"
#include "compiler/schedules/Gpu.h"
#include "dialect/ir/Diagnostics.h"
#include "dialect/ops/Functions.h"
#include "runtime/support/Error.h"

#include <llvm/ADT/TypeSwitch.h>

namespace heddle {
namespace {

std::unique_ptr<Scheduler> schedulerFor(const Isa &isa) {
  if (isa.processor == Processor::Gpu)
    return std::make_unique<GpuScheduler>(isa);
  return std::make_unique<CpuScheduler>(isa);
}

/// Defines the kernels that only a trainer has.
void defineForTraining(mlir::Operation *heavy, Interface &interface, const Scheduler &scheduler) {
  const auto schedule = [&](auto kernel) { scheduler.schedule(kernel); };
  const PartnerKernel::Blocking blocking = scheduler.attentionBlocking();
  const Summing summing = scheduler.summing();
  llvm::TypeSwitch<mlir::Operation *>(heavy)
      .Case([&](QueryGradientOp op) { schedule(QueryGradientKernel(op, interface, blocking)); })
      .Case([&](KeyGradientOp op) { schedule(KeyGradientKernel(op, interface, blocking)); })
      .Case([&](TableGradientOp op) {
        schedule(TableGradientKernel(op, interface, blocking, summing.gatheringLanes));
      })
      .Case([&](PackOp op) { schedule(PackKernel(op, interface)); })
      .Case([&](AccumulateOp op) { schedule(AccumulateKernel(op, interface, summing)); })
      .Case([&](OuterOp op) { schedule(OuterKernel(op, interface, summing)); })
      .Case<ScatterRowsOp, ScatterOp>(
          [&](auto op) { schedule(ScatterKernel(op, interface, summing)); })
      .Case([&](AdamOp op) { schedule(AdamKernel(op, interface)); })
      .DefaultUnreachable("a heavy op with no kernel");
}

/// Defines the kernel if it narrows an operand of a product, and says whether it did.
bool defineIfNarrow(mlir::Operation *heavy, Interface &interface, const CpuScheduler &scheduler) {
  const auto schedule = [&](auto kernel) { scheduler.schedule(kernel); };
  auto pack = dyn_cast_if_present<PackOp>(heavy);
  auto narrow = pack ? pack.getInput().getDefiningOp<NarrowOp>() : nullptr;
  if (auto outer = dyn_cast_if_present<OuterOp>(heavy); outer && outer.getNarrow())
    schedule(NarrowOuterKernel(outer, interface));
  else if (narrow && narrow.getInput().getDefiningOp<TransposeOp>())
    schedule(NarrowColumnsKernel(narrow, pack, interface));
  else if (narrow)
    schedule(NarrowRowsKernel(narrow, pack, interface));
  else
    return false;
  return true;
}

/// A kernel's heavy op decides its algorithm, and so its schedule.
void define(Interface &interface, const Scheduler &scheduler, int64_t rowLimit) {
  mlir::Operation *heavy = heavyOpOf(interface.function());
  const auto schedule = [&](auto kernel, auto... arguments) {
    scheduler.schedule(kernel, arguments...);
  };
  if (const auto *cpu = dynamic_cast<const CpuScheduler *>(&scheduler);
      cpu != nullptr && defineIfNarrow(heavy, interface, *cpu))
    return;
  if (heavy == nullptr)
    schedule(RowKernel(interface));
  else if (auto linear = dyn_cast<LinearOp>(heavy))
    schedule(LinearKernel(linear, interface, scheduler.bytes(rowLimit)), rowLimit);
  else if (auto attention = dyn_cast<AttentionOp>(heavy))
    schedule(AttentionKernel(attention, interface, scheduler.attentionBlocking()));
  else if (auto candidates = dyn_cast<CandidatesOp>(heavy))
    schedule(CandidatesKernel(candidates, interface));
  else if (auto append = dyn_cast<AppendOp>(heavy))
    schedule(AppendKernel(append, interface));
  else if (auto shift = dyn_cast<ShiftOp>(heavy))
    schedule(AppendKernel(shift, interface));
  else if (auto scan = dyn_cast<ScanOp>(heavy))
    schedule(ScanKernel(scan, interface));
  else
    defineForTraining(heavy, interface, scheduler);
}

/// Makes a failed assertion return a status, where it would call Halide's runtime to say why.
class FailQuietly : public Halide::Internal::IRMutator {
  using IRMutator::visit;

  Halide::Internal::Stmt visit(const Halide::Internal::AssertStmt *op) override {
    return Halide::Internal::AssertStmt::make(op->condition, int{halide_error_code_generic_error});
  }

  Halide::Expr visit(const Halide::Internal::Call *op) override {
    using Halide::Internal::Call;
    if (!op->is_intrinsic(Call::require))
      return IRMutator::visit(op);
    return Call::make(
        op->type, Call::require,
        {mutate(op->args[0]), mutate(op->args[1]), int{halide_error_code_generic_error}},
        op->call_type);
  }
};

Halide::Target targetFor(const Isa &isa, bool checked) {
  using Halide::Target;
  Target target{std::string(isa.halideTarget)};
  target.set_features({Target::NoRuntime, Target::NoBoundsQuery, Target::UserContext});
  target.set_feature(Target::NoAsserts, !checked);
  // Code on a GPU has no way to fail.
  target.set_feature(Target::CheckUnsafePromises, checked && isa.processor == Processor::Cpu);
  return target;
}

} // namespace

std::vector<KernelForm> formsOf(mlir::func::FuncOp kernel, const Isa &isa) {
  auto linear = dyn_cast_if_present<LinearOp>(heavyOpOf(kernel));
  // A trainer works in batches, even when it translates.
  const bool fewRows = linear && !isTrainer(kernel->getParentOfType<mlir::ModuleOp>());
  std::vector<KernelForm> forms;
  for (const int64_t limit :
       fewRows ? schedulerFor(isa)->rowLimits(linear) : std::vector{Scheduler::anyRows}) {
    const std::string suffix = limit == Scheduler::anyRows ? "" : fmt::format("_upto{}", limit);
    forms.push_back({kernel, &isa, limit,
                     fmt::format("{}_{}{}", std::string_view(kernel.getName()), isa.name, suffix)});
  }
  return forms;
}

Signature lowerKernel(const KernelForm &form, bool checked, const std::filesystem::path &bitcode,
                      const std::filesystem::path &listings) try {
  const std::unique_ptr<Scheduler> scheduler = schedulerFor(*form.isa);
  Interface interface(form.kernel, /*prefetches=*/form.isa->processor == Processor::Cpu);
  define(interface, *scheduler, form.rowLimit);

  Halide::Pipeline pipeline = interface.pipeline();
  scheduler->addLoweringPasses(pipeline, heavyOpOf(form.kernel), form.rowLimit);
  if (checked)
    pipeline.add_custom_lowering_pass(new FailQuietly);
  std::map<Halide::OutputFileType, std::string> files = {
      {Halide::OutputFileType::bitcode, bitcode}};
  if (!listings.empty()) {
    const std::string stem = listings / form.symbol;
    files[Halide::OutputFileType::conceptual_stmt] = stem + ".stmt";
    if (form.isa->processor == Processor::Gpu)
      files[Halide::OutputFileType::device_code] =
          stem + (form.isa->name == "cuda" ? ".ptx" : ".cl");
  }
  pipeline
      .compile_to_module(interface.arguments(), form.symbol, targetFor(*form.isa, checked),
                         Halide::LinkageType::External)
      .compile(files);

  Signature signature = interface.signature();
  signature.symbol = form.symbol;
  signature.rowLimit = form.rowLimit;
  return signature;
} catch (const Halide::Error &error) {
  throw Error("{}: internal error in the kernel {}: {}", sourceLine(form.kernel->getLoc()),
              form.symbol, error.what());
}

} // namespace heddle
