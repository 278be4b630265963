#include "compiler/codegen/HostCode.h"
#include "compiler/transforms/MemoryPlan.h"
#include "runtime/Program.h"

using namespace mlir;

namespace heddle {
namespace {

/// The fields of the `heddle_call` that a function was given.
class CallFields {
public:
  CallFields(HostBuilder &builder, Value call) : b(builder), call(call) {}

  Value size(Size size) {
    const size_t index = size.value * sizeof(int32_t);
    switch (size.kind) {
    case Size::Kind::Fixed:
      return b.constant(b.i32, size.value);
    case Size::Kind::Rows:
      return b.loadField(b.i32, call, offsetof(heddle_call, rows) + index);
    case Size::Kind::Capacity:
      return roundUp(this->size(Size(Size::Kind::Rows, static_cast<Domain>(size.value))));
    case Size::Kind::Table:
      return b.loadField(b.i32, call, offsetof(heddle_call, table_sizes) + index);
    case Size::Kind::Candidates:
      return b.loadField(b.i32, call, offsetof(heddle_call, candidates));
    }
    llvm_unreachable("unknown kind of size");
  }

  /// Where the memory plan and the caller have put `value`.
  Value address(Value value) {
    if (auto sequences = dyn_cast<SequencesType>(value.getType()))
      return base(offsetof(heddle_call, tables), static_cast<size_t>(sequences.getSide()));
    for (OpOperand &use : value.getUses())
      if (isa<func::ReturnOp>(use.getOwner()))
        return base(offsetof(heddle_call, results), use.getOperandNumber());

    const Value offset = b.constant(b.i64, offsetOf(value));
    const auto domain = domainOf(value.getType());
    if (!domain)
      return LLVM::AddOp::create(b, base(offsetof(heddle_call, weights), 0), offset);
    const Value rows = LLVM::SExtOp::create(b, b.i64, size(Size(Size::Kind::Capacity, *domain)));
    return LLVM::AddOp::create(b, base(offsetof(heddle_call, pools), static_cast<size_t>(*domain)),
                               LLVM::MulOp::create(b, offset, rows));
  }

private:
  Value base(size_t array, size_t index) {
    return b.loadField(b.i64, call, array + index * sizeof(heddle_address));
  }

  Value roundUp(Value rows) {
    const Value granule = b.constant(b.i32, HEDDLE_ROW_GRANULE);
    const Value above = LLVM::AddOp::create(b, rows, b.constant(b.i32, HEDDLE_ROW_GRANULE - 1));
    return LLVM::MulOp::create(b, LLVM::UDivOp::create(b, above, granule), granule);
  }

  HostBuilder &b;
  Value call;
};

/// A `halide_buffer_t` on the stack. Whether a kernel takes `address` for the host's or for the
/// device's is up to its target.
Value describe(HostBuilder &b, CallFields &call, const BufferArgument &buffer, Value address) {
  const Value zero = b.constant(b.i32, 0);
  const auto dimensions = llvm::map_to_vector(buffer.dimensions, [&](const Dimension &dimension) {
    return b.aggregate({/*min=*/zero, call.size(dimension.extent), call.size(dimension.stride),
                        /*flags=*/zero});
  });
  return b.spill(b.aggregate({/*device=*/address, /*device_interface=*/b.null(),
                              /*host=*/LLVM::IntToPtrOp::create(b, b.pointer, address),
                              /*flags=*/b.constant(b.i64, 0), b.constant(b.i32, buffer.elementType),
                              b.constant(b.i32, std::ssize(dimensions)),
                              b.spill(b.aggregate(dimensions)), /*padding=*/b.null()}));
}

/// Returns `result()` if `condition` holds; else goes on in a new block.
void returnIf(HostBuilder &b, Value condition, function_ref<Value()> result) {
  Region *body = b.getBlock()->getParent();
  Block *leave = &body->emplaceBlock(), *next = &body->emplaceBlock();
  LLVM::CondBrOp::create(b, condition, leave, next);
  b.setInsertionPointToEnd(leave);
  LLVM::ReturnOp::create(b, result());
  b.setInsertionPointToEnd(next);
}

/// int launcher(context, call, address of each operand and result...), which picks a kernel's form.
LLVM::LLVMFuncOp launcherFor(HostBuilder &b, func::CallOp kernel, const Variant &variant) {
  const std::string name = ("launch_" + kernel.getCallee() + "_" + variant.isa).str();
  if (auto existing = b.host.lookupSymbol<LLVM::LLVMFuncOp>(name))
    return existing;
  SmallVector<Type> parameters = {b.pointer, b.pointer};
  parameters.append(kernel.getNumOperands() + kernel.getNumResults(), b.i64);
  auto launcher = b.function(name, parameters, LLVM::Linkage::Internal);

  const OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(launcher.addEntryBlock(b));
  CallFields call(b, launcher.getArgument(1));
  const auto launch = [&](const Signature &form) {
    SmallVector<Value> arguments = {launcher.getArgument(0)};
    for (const Size scalar : form.scalars)
      arguments.push_back(call.size(scalar));
    for (const BufferArgument &buffer : form.buffers)
      arguments.push_back(describe(b, call, buffer, launcher.getArgument(2 + buffer.value)));
    auto callee = b.function(form.symbol, llvm::to_vector(ValueRange(arguments).getTypes()),
                             LLVM::Linkage::External);
    return LLVM::CallOp::create(b, callee, arguments).getResult();
  };

  const ArrayRef<Signature> forms = variant.kernels.at(kernel.getCallee().str());
  const Value rows = call.size(Size(Size::Kind::Rows, rowDomainOf(kernel.getCalleeType())));
  for (const Signature &form : forms.drop_back())
    returnIf(b, LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::sle, rows, call.size(form.rowLimit)),
             [&] { return launch(form); });
  LLVM::ReturnOp::create(b, launch(forms.back()));
  return launcher;
}

} // namespace

std::string emitFunction(HostBuilder &b, func::FuncOp function, const Variant &variant) {
  const OpBuilder::InsertionGuard guard(b);
  auto host = b.function((function.getName() + "_" + variant.isa).str(), {b.pointer, b.pointer},
                         LLVM::Linkage::Internal);
  b.setInsertionPointToEnd(host.addEntryBlock(b));
  CallFields call(b, host.getArgument(1));
  const Value success = b.constant(b.i32, 0);

  for (func::CallOp kernel : function.getOps<func::CallOp>()) {
    SmallVector<Value> arguments(host.getArguments());
    for (const ValueRange values :
         {ValueRange(kernel.getOperands()), ValueRange(kernel.getResults())})
      for (const Value value : values)
        arguments.push_back(call.address(value));
    const Value status =
        LLVM::CallOp::create(b, launcherFor(b, kernel, variant), arguments).getResult();
    returnIf(b, LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, status, success),
             [&] { return status; });
  }
  LLVM::ReturnOp::create(b, success);
  return host.getName().str();
}

} // namespace heddle
