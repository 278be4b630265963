#include "compiler/schedules/KernelForms.h"

#include "compiler/lowering/GpuPasses.h"
#include "compiler/lowering/RelaxedDot.h"
#include "compiler/lowering/Rounding.h"
#include "compiler/schedules/Schedules.h"
#include "dialect/ir/Diagnostics.h"
#include "dialect/ops/Functions.h"
#include "runtime/support/Error.h"

namespace heddle {
namespace {

/// A kernel's heavy op decides its algorithm, and so its schedule.
void define(Interface &interface, const Isa &isa, int64_t rowLimit) {
  mlir::Operation *heavy = heavyOpOf(interface.function());
  if (heavy == nullptr)
    return defineRowKernel(interface, isa);
  const auto attention = isa.isGpu() ? gpu::defineAttention : cpu::defineAttention;
  // The int16 kernels come first, as they are special cases of `outer` and `pack`.
  for (const auto family : {defineInt16Kernel, attention, defineCandidatesKernel,
                            defineSequenceKernel, defineTrainingKernel})
    if (family(heavy, interface, isa))
      return;
  const auto products = isa.isGpu()    ? gpu::defineProduct
                        : isa.isWasm() ? wasm::defineProduct
                                       : cpu::defineProduct;
  if (!products(heavy, interface, isa, rowLimit))
    throw Error("internal error: no kernel computes {}", heavy->getName().getStringRef().str());
}

/// The row counts up to which `kernel` gets a form of its own.
std::vector<int64_t> rowLimitsOf(mlir::func::FuncOp kernel, const Isa &isa) {
  auto linear = dyn_cast_if_present<LinearOp>(heavyOpOf(kernel));
  // A trainer works in batches, even when it translates.
  if (!linear || isTrainer(kernel->getParentOfType<mlir::ModuleOp>()))
    return {anyRows};
  if (isa.isWasm())
    return {1, anyRows};
  return isa.isGpu() ? gpu::rowLimits(linear) : cpu::rowLimits(linear, isa);
}

/// Whether a table of `kernel` has more bytes than 32 bits can count, as a large vocabulary's may.
bool hasLargeConstant(mlir::func::FuncOp kernel) {
  return llvm::any_of(
      llvm::concat<const mlir::Type>(kernel.getArgumentTypes(), kernel.getResultTypes()),
      [](mlir::Type type) {
        return isConstant(type) && bytesOf(type) > std::numeric_limits<int32_t>::max();
      });
}

Halide::Target targetFor(const KernelForm &form, bool checked) {
  using Halide::Target;
  const Isa &isa = *form.isa;
  Target target{std::string(isa.halideTarget)};
  target.set_features({Target::NoRuntime, Target::NoBoundsQuery, Target::UserContext});
  target.set_feature(Target::NoAsserts, !checked);
  target.set_feature(Target::LargeBuffers, hasLargeConstant(form.kernel));
  // Code on a GPU has no way to fail.
  target.set_feature(Target::CheckUnsafePromises, checked && !isa.isGpu());
  return target;
}

Interface defineForm(const KernelForm &form) {
  Interface interface(form.kernel, /*prefetches=*/!form.isa->isGpu() && !form.isa->isWasm());
  define(interface, *form.isa, form.rowLimit);
  return interface;
}

Signature signatureOf(const KernelForm &form, const Interface &interface) {
  Signature signature = interface.signature();
  signature.symbol = form.symbol;
  signature.rowLimit = form.rowLimit;
  return signature;
}

} // namespace

std::vector<KernelForm> formsOf(mlir::func::FuncOp kernel, const Isa &isa) {
  std::vector<KernelForm> forms;
  for (const int64_t limit : rowLimitsOf(kernel, isa)) {
    const std::string suffix = limit == anyRows ? "" : fmt::format("_upto{}", limit);
    forms.push_back({kernel, &isa, limit,
                     fmt::format("{}_{}{}", std::string_view(kernel.getName()), isa.name, suffix)});
  }
  return forms;
}

Signature signatureOf(const KernelForm &form) { return signatureOf(form, defineForm(form)); }

Signature lowerKernel(const KernelForm &form, bool checked, const std::filesystem::path &bitcode,
                      const std::filesystem::path &listings) try {
  const Interface interface = defineForm(form);

  Halide::Pipeline pipeline = interface.pipeline();
  if (form.isa->isGpu()) {
    addGpuPasses(pipeline);
    expandMultiplyAdds(pipeline);
  } else {
    if (!form.isa->isWasm())
      cpu::addLoweringPasses(pipeline, heavyOpOf(form.kernel), *form.isa, form.rowLimit);
    else if (form.isa->hasDotProduct())
      markRelaxedDotProducts(pipeline);
    fixRounding(pipeline);
  }
  if (checked)
    failQuietly(pipeline);
  std::map<Halide::OutputFileType, std::string> files = {
      {Halide::OutputFileType::bitcode, bitcode}};
  if (!listings.empty()) {
    const std::string stem = listings / form.symbol;
    files[Halide::OutputFileType::conceptual_stmt] = stem + ".stmt";
    if (form.isa->isGpu())
      files[Halide::OutputFileType::device_code] =
          stem + (form.isa->name == "cuda" ? ".ptx" : ".cl");
  }
  Halide::Module module = pipeline.compile_to_module(
      interface.arguments(), form.symbol, targetFor(form, checked), Halide::LinkageType::External);
  // Halide looks for strict arithmetic only before it runs the passes above.
  if (!form.isa->isGpu())
    module.set_any_strict_float(true);
  module.compile(files);
  return signatureOf(form, interface);
} catch (const Halide::Error &error) {
  throw Error("{}: internal error in the kernel {}: {}", sourceLine(form.kernel->getLoc()),
              form.symbol, error.what());
}

} // namespace heddle
