// The host code that reports each kernel to a call's observer.
#include "compiler/host/HostCode.h"
#include "compiler/target/Costs.h"
#include "runtime/Program.h"

using namespace mlir;

namespace heddle {

/// The address of a `heddle_kernel`. Calls of one kernel from one line share it.
static Value describeKernel(HostBuilder &b, func::CallOp kernel) {
  const KernelCosts costs = costsOf(kernel);
  const std::string name = ("about_" + kernel.getCallee() + "_" + costs.source).str();
  if (b.host.lookupSymbol(name) == nullptr) {
    const auto side = [](std::optional<Domain> domain) {
      return domain ? static_cast<int64_t>(*domain) : -1;
    };
    b.defineConstant(name, LLVM::Linkage::Private, [&] {
      SmallVector<Value> fields = {b.text(kernel.getCallee()), b.text(costs.summary),
                                   b.text(costs.source)};
      fields.append(b.numbers({side(costs.rows), side(costs.keys), costs.causal ? 1 : 0}));
      for (const Cost &cost : {costs.operations, costs.bytes})
        fields.append(b.numbers({cost.fixed, cost.perRow, cost.perKey}));
      return b.aggregate(fields);
    });
  }
  return b.addressOf(name);
}

/// int observe(kernel, call) { return call->observer ? call->observer->finished(...) : 0; }
static LLVM::LLVMFuncOp observeFunction(HostBuilder &b) {
  if (auto existing = b.host.lookupSymbol<LLVM::LLVMFuncOp>("observe"))
    return existing;
  auto observe = b.function("observe", {b.pointer, b.pointer}, LLVM::Linkage::Internal);
  const OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(observe.addEntryBlock(b));
  const Value kernel = observe.getArgument(0), call = observe.getArgument(1);
  const Value observer = b.loadField(b.pointer, call, offsetof(heddle_call, observer));
  b.returnIf(LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq, observer, b.null()),
             [&] { return b.constant(b.i32, 0); });
  const Value finished = b.loadField(b.pointer, observer, offsetof(heddle_observer, finished));
  const auto type = LLVM::LLVMFunctionType::get(b.i32, {b.pointer, b.pointer, b.pointer});
  LLVM::ReturnOp::create(
      b, LLVM::CallOp::create(b, type, ValueRange{finished, observer, kernel, call}).getResult());
  return observe;
}

Value emitObservation(HostBuilder &b, func::CallOp kernel, Value call) {
  return LLVM::CallOp::create(b, observeFunction(b), ValueRange{describeKernel(b, kernel), call})
      .getResult();
}

} // namespace heddle
