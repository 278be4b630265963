#include "compiler/driver/Compiler.h"

#include "compiler/driver/KernelCache.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Mirrors.h"
#include "compiler/host/WeightImage.h"
#include "compiler/link/Link.h"
#include "compiler/link/MachineCode.h"
#include "compiler/link/Payload.h"
#include "compiler/schedules/KernelForms.h"
#include "compiler/target/WeightFormat.h"
#include "compiler/transforms/MemoryPlan.h"
#include "compiler/transforms/Passes.h"
#include "dialect/ir/Diagnostics.h"
#include "dialect/ir/ModelInfo.h"
#include "dialect/ops/Functions.h"
#include "frontend/load/TrainedFolder.h"
#include "runtime/Program.h"
#include "runtime/support/Error.h"
#include "runtime/support/Scratch.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/ThreadPool.h>
#include <mlir/Pass/PassInstrumentation.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Export.h>

#include <future>

namespace fs = std::filesystem;

namespace heddle {
namespace {

std::string print(mlir::Operation *op) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  op->print(stream, mlir::OpPrintingFlags().enableDebugInfo());
  return text;
}

/// The module's text after each pass, by the name of the file that it is meant for.
using Snapshots = std::vector<std::pair<std::string, std::string>>;

class TakeSnapshots : public mlir::PassInstrumentation {
public:
  explicit TakeSnapshots(Snapshots &snapshots) : snapshots(snapshots) {}

  void runAfterPass(mlir::Pass *pass, mlir::Operation *op) override {
    snapshots.emplace_back(
        fmt::format("{:02}-{}.mlir", snapshots.size(), std::string_view(pass->getArgument())),
        print(op));
  }

private:
  Snapshots &snapshots;
};

/// One run of the compiler.
class Compilation {
public:
  Compilation(LoadedModel &model, const CompileOptions &options)
      : model(model), module(*model.module), options(options) {}

  void lower() { transform(); }

  void run(const fs::path &output) {
    transform();
    if (options.artifact == Artifact::Listings) {
      compileKernels();
      return;
    }
    const Payload payload = gatherPayload();
    compileHost(compileKernels(), payload);
    report("linking", 0, 1);
    const WeightSource weights = [&](const WeightWriter &write) {
      report("linking", 1, 1);
      prepareWeights(write);
    };
    const Embedded &reserved = trains() ? payload.initialValues : payload.weights;
    linkerFor(platformOf(options))
        ->link({objects, options, scratch, weights, reserved.size, output});
  }

private:
  [[nodiscard]] bool trains() const {
    return options.artifact == Artifact::Trainer || options.artifact == Artifact::TrainingProgram ||
           options.int16Training;
  }

  /// The last instruction set is the one that every supported machine has.
  [[nodiscard]] const Isa &baseline() const { return isaNamed(options.isas.back()); }

  void report(std::string_view stage, int done, int total) const {
    if (options.progress)
      options.progress(stage, done, total);
  }

  /// Where `--keep-ir` wants the file `name`, or nothing.
  [[nodiscard]] fs::path kept(const std::string &name) const {
    return options.keepIr.empty() ? fs::path() : options.keepIr / name;
  }

  /// How many rows of logits a trainer computes at once. A GPU needs thousands to be busy, and
  /// gets as many as fit in 256 MB.
  [[nodiscard]] BlockLogitsOptions blockOfLogits() const {
    if (!isaNamed(options.isas.front()).isGpu())
      return {};
    constexpr int64_t elements = 1 << 26, granule = HEDDLE_ROW_GRANULE, mostRows = 11 * granule;
    const int64_t rows = elements / ModelInfo::read(module).targetVocabulary;
    return {.rows = std::clamp(rows / granule * granule, granule, mostRows)};
  }

  void transform() {
    const FirstError error(module.getContext());
    mlir::PassManager passes(module.getContext());
    if (options.precision == Precision::Int4)
      chooseFormat(module, int4Format());
    buildPipeline(passes, {.quantize = options.precision != Precision::F32,
                           .keepForward = !trains() && options.artifact != Artifact::Listings,
                           .train = trains(),
                           .int16Training = options.int16Training,
                           .keepValues = options.keepValues,
                           .fuse = options.fuse,
                           .logits = blockOfLogits(),
                           .attentionMaps = options.attentionMaps});
    Snapshots snapshots;
    if (!options.keepIr.empty()) {
      if (std::error_code failure; !fs::create_directories(kept("kernels"), failure) && failure)
        throw Error("cannot make the folder {}: {}", options.keepIr.string(), failure.message());
      snapshots.emplace_back("00-definition.mlir", print(module));
      passes.addInstrumentation(std::make_unique<TakeSnapshots>(snapshots));
    }
    const bool ok = succeeded(passes.run(module));
    for (const auto &[name, text] : snapshots)
      writeFile(kept(name), text);
    if (!ok)
      throw Error("{}", error.message());
    if (!isBareProgram(options.artifact) && options.artifact != Artifact::Listings)
      checkSource();
  }

  void checkSource() {
    const bool readsTokens = ModelInfo::read(module).sourceVocabulary > 0;
    if (readsTokens != (findFunction(module, Role::Encode) != nullptr))
      throw Error(
          "the model's logits do not depend on its source's tokens, so it cannot translate; "
          "a model that continues a prompt does not use source() at all");
  }

  /// A trainer holds the parameters' values, from which it prepares its weights as it runs.
  Payload gatherPayload() {
    PayloadObject object(platformOf(options), baseline(), scratch);
    const auto embed = [&](std::string_view name, std::string_view bytes) {
      return Embedded{object.add(name, bytes), std::ssize(bytes)};
    };
    const auto reserve = [&](int64_t size) { return Embedded{object.reserveWeights(size), size}; };
    Payload payload = {
        .weights = trains() ? embed("weights", "") : reserve(weightOffsets(module).back()),
        .tokenizer = embed("tokenizer", model.tokenizer),
        .about = embed("about", model.about()),
        .initialValues = trains() ? reserve(ImageLayout(module).bytes) : embed("values", ""),
        .folder = embed("folder", packFolder(model.folder)),
        .origin = embed("origin", model.origin.pack())};
    objects.push_back(object.emit());
    return payload;
  }

  void prepareWeights(const WeightWriter &write) const {
    const ImageSink sink = {write,
                            [&](int done, int total) { report("preparing weights", done, total); }};
    if (trains())
      writeValueImage(module, model.weights, sink);
    else
      writeWeightImage(module, model.weights, sink);
  }

  Signature compileKernel(const KernelForm &form) const {
    const fs::path object = scratch.file(form.symbol + ".o");
    if (cache && cache->fetch(form, object))
      return signatureOf(form);
    // Halide ends the process if it cannot write a file, so it gets one that no full disk affects.
    const MemoryFile bitcode;
    Signature signature = lowerKernel(form, options.checked, bitcode.path(), kept("kernels"));
    emitMachineCode(bitcode.path(), platformOf(options, *form.isa), *form.isa, object,
                    kept("kernels/" + form.symbol + ".s"));
    if (cache)
      cache->store(form, object);
    return signature;
  }

  std::vector<Variant> compileKernels() {
    std::vector<mlir::func::FuncOp> distinct;
    std::map<std::string, std::string> mirrors;
    for (mlir::func::FuncOp kernel : module.getOps<mlir::func::FuncOp>()) {
      if (kernel.isPublic())
        continue;
      if (mlir::func::FuncOp mirror = findMirror(kernel))
        mirrors.emplace(kernel.getName(), mirror.getName());
      else
        distinct.push_back(kernel);
    }
    std::vector<Variant> variants = compileForms(distinct);
    for (Variant &variant : variants)
      for (const auto &[name, mirror] : mirrors)
        for (const Signature &form : variant.kernels.at(mirror))
          variant.kernels[name].push_back(mirrored(form));
    return variants;
  }

  std::vector<Variant> compileForms(const std::vector<mlir::func::FuncOp> &kernels) {
    std::vector<KernelForm> forms;
    for (const std::string &isa : options.isas)
      for (const mlir::func::FuncOp kernel : kernels)
        llvm::append_range(forms, formsOf(kernel, isaNamed(isa)));
    // Listings exist only while a kernel is compiled.
    const std::string settings = fmt::format("{} {}", platformOf(options).triple, options.checked);
    if (options.keepIr.empty() && (cache = KernelCache::open(settings)))
      for (KernelForm &form : forms)
        cache->name(form);

    // A packaged task carries an exception past the pool's frames.
    std::vector<std::packaged_task<Signature()>> tasks;
    std::vector<std::future<Signature>> signatures;
    signatures.reserve(forms.size());
    for (const KernelForm &form : forms)
      signatures.push_back(tasks.emplace_back([&] { return compileKernel(form); }).get_future());
    llvm::DefaultThreadPool threads;
    for (auto &task : tasks)
      threads.async([&] { task(); });

    std::vector<Variant> variants;
    for (auto [index, form] : llvm::enumerate(forms)) {
      report("compiling kernels", static_cast<int>(index), static_cast<int>(forms.size()));
      if (variants.empty() || variants.back().isa != form.isa->name)
        variants.push_back({std::string(form.isa->name), {}});
      variants.back().kernels[form.kernel.getName().str()].push_back(signatures[index].get());
      objects.push_back(scratch.file(form.symbol + ".o"));
    }
    report("compiling kernels", static_cast<int>(forms.size()), static_cast<int>(forms.size()));
    return variants;
  }

  void compileHost(const std::vector<Variant> &variants, const Payload &payload) {
    const FirstError error(module.getContext());
    const auto host = emitProgram(module, variants, model.task, payload);
    if (!options.keepIr.empty())
      writeFile(kept("host.mlir"), print(*host));
    mlir::registerBuiltinDialectTranslation(*module.getContext());
    mlir::registerLLVMDialectTranslation(*module.getContext());
    llvm::LLVMContext context;
    const auto translated = mlir::translateModuleToLLVMIR(*host, context);
    if (!translated)
      throw Error("internal error in the host code: {}", error.message());
    objects.push_back(scratch.file("host.o"));
    emitMachineCode(*translated, platformOf(options), baseline(), objects.back(), {});
  }

  LoadedModel &model;
  mlir::ModuleOp module;
  const CompileOptions &options;
  Scratch scratch;
  std::optional<KernelCache> cache;
  std::vector<fs::path> objects;
};

} // namespace

void lower(LoadedModel &model, const CompileOptions &options) {
  Compilation(model, options).lower();
}

void compile(LoadedModel &model, const CompileOptions &options, const fs::path &output) {
  Compilation(model, options).run(output);
}

} // namespace heddle
