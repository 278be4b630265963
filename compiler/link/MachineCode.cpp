#include "compiler/link/MachineCode.h"

#include "compiler/link/Rewrites.h"
#include "compiler/link/WasmRewrites.h"
#include "runtime/support/Error.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Pass.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <mutex>

namespace fs = std::filesystem;

namespace heddle {
namespace {

std::unique_ptr<llvm::TargetMachine> machineFor(const Platform &platform, const Isa &isa) {
  static std::once_flag initialised;
  std::call_once(initialised, [] {
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmParsers();
    llvm::InitializeAllAsmPrinters();
  });
  const llvm::Triple triple{llvm::StringRef(platform.triple)};
  std::string error;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr)
    throw Error("LLVM cannot generate code for {}: {}", isa.name, error);
  llvm::TargetOptions options;
  options.FunctionSections = options.DataSections = options.UseInitArray = true;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, isa.cpu, isa.features, options,
                                  isa.isWasm() ? llvm::Reloc::Static : llvm::Reloc::PIC_,
                                  llvm::CodeModel::Small, llvm::CodeGenOptLevel::Aggressive));
}

/// A load in WebAssembly can add a constant to its address only if the sum is known not to wrap.
/// Strength reduction forgets that, and so leaves an addition before each load of a loop.
class CodeGenPasses : public llvm::legacy::PassManager {
public:
  explicit CodeGenPasses(const llvm::Triple &triple) : isWasm(triple.isWasm()) {}

  void add(llvm::Pass *pass) override {
    if (isWasm && pass->getPassName() == "Loop Strength Reduction")
      delete pass;
    else
      PassManager::add(pass);
  }

private:
  bool isWasm;
};

void emit(llvm::Module &module, llvm::TargetMachine &machine, llvm::CodeGenFileType type,
          const fs::path &path) {
  std::error_code error;
  llvm::raw_fd_ostream file(path.native(), error);
  if (!error) {
    CodeGenPasses passes(machine.getTargetTriple());
    machine.addPassesToEmitFile(passes, file, nullptr, type);
    passes.run(module);
  }
  if (!error) {
    file.close();
    error = file.error();
    file.clear_error();
  }
  if (error)
    throw Error("cannot write {}: {}", path.string(), error.message());
}

} // namespace

void emitMachineCode(llvm::Module &module, const Platform &platform, const Isa &isa,
                     const fs::path &object, const fs::path &assembly) {
  const std::unique_ptr<llvm::TargetMachine> machine = machineFor(platform, isa);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  for (llvm::Function &function : module) {
    function.addFnAttr("target-cpu", isa.cpu);
    function.addFnAttr("target-features", isa.features);
    function.addFnAttr("tune-cpu", isa.cpu);
    function.addFnAttr("prefer-vector-width", std::to_string(isa.lanes * 32));
    function.removeFnAttr("min-legal-vector-width");
    // Windows walks the stack by these tables alone, as when it reports a crash.
    if (platform.format == ObjectFormat::Pe)
      function.setUWTableKind(llvm::UWTableKind::Default);
    finishKernelCode(function);
    if (isa.isWasm())
      finishWasmCode(function, isa);
  }
  if (!assembly.empty())
    emit(*llvm::CloneModule(module), *machine, llvm::CodeGenFileType::AssemblyFile, assembly);
  emit(module, *machine, llvm::CodeGenFileType::ObjectFile, object);
}

void emitMachineCode(const fs::path &bitcode, const Platform &platform, const Isa &isa,
                     const fs::path &object, const fs::path &assembly) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  const auto module = llvm::parseIRFile(bitcode.native(), diagnostic, context);
  if (!module)
    throw Error("cannot read {}: {}", bitcode.string(), diagnostic.getMessage().str());
  // Halide's names for the bodies of parallel loops depend on what other threads are compiling.
  for (int count = 0; llvm::Function &function : *module)
    if (!function.isDeclaration() && function.getName().contains("_par_for_"))
      function.setName(fmt::format("{}_par_for_{}", object.stem().string(), count++));
  emitMachineCode(*module, platform, isa, object, assembly);
}

} // namespace heddle
