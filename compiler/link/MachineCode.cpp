#include "compiler/link/MachineCode.h"

#include "runtime/support/Error.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <mutex>

namespace fs = std::filesystem;

namespace heddle {
namespace {

std::unique_ptr<llvm::TargetMachine> machineFor(const Isa &isa) {
  static std::once_flag initialised;
  std::call_once(initialised, [] {
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmParsers();
    llvm::InitializeAllAsmPrinters();
  });
  const llvm::Triple triple(isa.architecture == Architecture::X86 ? "x86_64-unknown-linux-gnu"
                                                                  : "aarch64-unknown-linux-gnu");
  std::string error;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr)
    throw Error("LLVM cannot generate code for {}: {}", isa.name, error);
  llvm::TargetOptions options;
  options.FunctionSections = options.DataSections = options.UseInitArray = true;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, isa.cpu, isa.features, options, llvm::Reloc::PIC_,
                                  llvm::CodeModel::Small, llvm::CodeGenOptLevel::Aggressive));
}

/// Halide's prefetches are non-temporal: they bypass the second-level cache, as if each line were
/// read only once. This makes them load into that cache.
void prefetchForKeeping(llvm::Function &function) {
  constexpr unsigned localityOperand = 2, secondLevel = 2;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
        call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::prefetch)
      call->setArgOperand(
          localityOperand,
          llvm::ConstantInt::get(call->getOperand(localityOperand)->getType(), secondLevel));
}

/// Completes `fixRounding`: a sum with a product that is not strict becomes a fused multiply-add
/// where the processor has one, and code generation is left no freedom to round in another way.
void fuseMultiplyAdds(llvm::Function &function) {
  using namespace llvm::PatternMatch;
  for (llvm::Instruction &sum : llvm::make_early_inc_range(llvm::instructions(function))) {
    llvm::IRBuilder<> builder(&sum);
    llvm::Value *a = nullptr, *b = nullptr, *c = nullptr;
    const auto product = m_AllowReassoc(m_FMul(m_Value(a), m_Value(b)));
    // LLVM moves a factor's sign out to the sum.
    if (match(&sum, m_FSub(m_Value(c), product)))
      a = builder.CreateFNeg(a);
    else if (match(&sum, m_FSub(product, m_Value(c))))
      c = builder.CreateFNeg(c);
    else if (!match(&sum, m_c_FAdd(product, m_Value(c))))
      continue;
    sum.replaceAllUsesWith(
        builder.CreateIntrinsic(llvm::Intrinsic::fmuladd, sum.getType(), {a, b, c}));
    sum.eraseFromParent();
  }
}

/// Has each vpmaddubsw read its weights from memory. LLVM would load them once for all rows of a
/// tile, which takes more instructions, and more registers than there are.
void multiplyBytesFromMemory(llvm::Function &function) {
  constexpr unsigned weightOperand = 1;
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::x86_avx2_pmadd_ub_sw)
      continue;
    // Weights are never written, so a later load reads the same. Volatile ones are not merged.
    if (auto *shared = llvm::dyn_cast<llvm::LoadInst>(call->getArgOperand(weightOperand))) {
      auto *own = llvm::cast<llvm::LoadInst>(shared->clone());
      own->setVolatile(true);
      own->insertBefore(call->getIterator());
      call->setArgOperand(weightOperand, own);
    }
  }
}

void emit(llvm::Module &module, llvm::TargetMachine &machine, llvm::CodeGenFileType type,
          const fs::path &path) {
  std::error_code error;
  llvm::raw_fd_ostream file(path.native(), error);
  if (!error) {
    llvm::legacy::PassManager passes;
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

void emitMachineCode(llvm::Module &module, const Isa &isa, const fs::path &object,
                     const fs::path &assembly) {
  const std::unique_ptr<llvm::TargetMachine> machine = machineFor(isa);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  for (llvm::Function &function : module) {
    function.addFnAttr("target-cpu", isa.cpu);
    function.addFnAttr("target-features", isa.features);
    function.addFnAttr("tune-cpu", isa.cpu);
    function.addFnAttr("prefer-vector-width", std::to_string(isa.lanes * 32));
    function.removeFnAttr("min-legal-vector-width");
    prefetchForKeeping(function);
    fuseMultiplyAdds(function);
    multiplyBytesFromMemory(function);
  }
  if (!assembly.empty())
    emit(*llvm::CloneModule(module), *machine, llvm::CodeGenFileType::AssemblyFile, assembly);
  emit(module, *machine, llvm::CodeGenFileType::ObjectFile, object);
}

void emitMachineCode(const fs::path &bitcode, const Isa &isa, const fs::path &object,
                     const fs::path &assembly) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  const auto module = llvm::parseIRFile(bitcode.native(), diagnostic, context);
  if (!module)
    throw Error("cannot read {}: {}", bitcode.string(), diagnostic.getMessage().str());
  emitMachineCode(*module, isa, object, assembly);
}

} // namespace heddle
