// The host code of each function: it calls the kernels, and reports each to the call's observer.
#include "compiler/host/HostCode.h"
#include "compiler/host/Record.h"
#include "compiler/target/Costs.h"
#include "compiler/target/Layout.h"
#include "compiler/transforms/MemoryPlan.h"
#include "dialect/ops/Functions.h"
#include "runtime/Program.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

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
    case Size::Kind::Scored:
      return b.loadField(b.i32, call, offsetof(heddle_call, scored));
    case Size::Kind::Operand:
      break;
    }
    llvm_unreachable("not a field of the call");
  }

  /// Where the memory plan and the caller have put `value`. A scalar stands for itself.
  Value address(Value value) {
    if (auto scalar = value.getDefiningOp<arith::ConstantOp>())
      return b.constant(b.i64, cast<IntegerAttr>(scalar.getValue()).getInt());
    if (auto sequences = dyn_cast<SequencesType>(value.getType()))
      return base(offsetof(heddle_call, tables), static_cast<size_t>(sequences.getSide()));

    const Area area = areaOf(value);
    Value offset = b.constant(b.i64, offsetOf(value));
    if (area.kind == Area::Kind::Pool) {
      const Value rows = size(Size(Size::Kind::Capacity, static_cast<Domain>(area.index)));
      offset = LLVM::MulOp::create(b, offset, LLVM::SExtOp::create(b, b.i64, rows));
    }
    return LLVM::AddOp::create(b, base(fieldOf(area.kind), area.index), offset);
  }

private:
  static size_t fieldOf(Area::Kind kind) {
    constexpr std::array fields = {offsetof(heddle_call, weights), offsetof(heddle_call, pools),
                                   offsetof(heddle_call, results), offsetof(heddle_call, state)};
    return fields.at(static_cast<size_t>(kind));
  }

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
      arguments.push_back(
          scalar.kind == Size::Kind::Operand
              ? LLVM::TruncOp::create(b, b.i32, launcher.getArgument(2 + scalar.value))
              : call.size(scalar));
    for (const BufferArgument &buffer : form.buffers)
      arguments.push_back(describe(b, call, buffer, launcher.getArgument(2 + buffer.value)));
    auto callee = b.host.lookupSymbol<LLVM::LLVMFuncOp>(form.symbol);
    if (!callee)
      callee = b.function(form.symbol, llvm::to_vector(ValueRange(arguments).getTypes()),
                          LLVM::Linkage::External);
    return LLVM::CallOp::create(b, callee, arguments).getResult();
  };

  const ArrayRef<Signature> forms = variant.kernels.at(kernel.getCallee().str());
  const Value rows = call.size(rowCountOf(kernel.getCalleeType()));
  for (const Signature &form : forms.drop_back())
    b.returnIf(LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::sle, rows, call.size(form.rowLimit)),
               [&] { return launch(form); });
  LLVM::ReturnOp::create(b, launch(forms.back()));
  return launcher;
}

/// The address of a `heddle_kernel`. Calls of one kernel from one line share it.
Value describeKernel(HostBuilder &b, func::CallOp kernel) {
  const KernelCosts costs = costsOf(kernel);
  const std::string name = ("about_" + kernel.getCallee() + "_" + costs.source).str();
  if (b.host.lookupSymbol(name) == nullptr) {
    const auto side = [](std::optional<Domain> domain) {
      return domain ? static_cast<int64_t>(*domain) : -1;
    };
    const auto amounts = [&](const Cost &cost) {
      return record<heddle_cost>(b, field<&heddle_cost::fixed>(cost.fixed),
                                 field<&heddle_cost::per_row>(cost.perRow),
                                 field<&heddle_cost::per_key>(cost.perKey));
    };
    b.defineConstant(name, LLVM::Linkage::Private, [&] {
      return record<heddle_kernel>(b, field<&heddle_kernel::name>(b.text(kernel.getCallee())),
                                   field<&heddle_kernel::summary>(b.text(costs.summary)),
                                   field<&heddle_kernel::source>(b.text(costs.source)),
                                   field<&heddle_kernel::rows>(side(costs.rows)),
                                   field<&heddle_kernel::keys>(side(costs.keys)),
                                   field<&heddle_kernel::causal>(costs.causal),
                                   field<&heddle_kernel::operations>(amounts(costs.operations)),
                                   field<&heddle_kernel::bytes>(amounts(costs.bytes)))
          .value;
    });
  }
  return b.addressOf(name);
}

/// int observe(kernel, call) { return call->observer ? call->observer->finished(...) : 0; }
LLVM::LLVMFuncOp observeFunction(HostBuilder &b) {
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

/// Tells the observer of `call`, a `heddle_call`, that `kernel` has run, and returns a status.
Value emitObservation(HostBuilder &b, func::CallOp kernel, Value call) {
  return LLVM::CallOp::create(b, observeFunction(b), ValueRange{describeKernel(b, kernel), call})
      .getResult();
}

/// Writes the body of a `heddle_function`.
class FunctionEmitter {
public:
  FunctionEmitter(HostBuilder &builder, LLVM::LLVMFuncOp host, const Variant &variant)
      : b(builder), variant(variant), context(host.getArgument(0)), whole(host.getArgument(1)),
        fields(builder, whole) {}

  void emit(func::FuncOp function) {
    DenseSet<int64_t> stages;
    if (roleOf(function) == Role::Gradient)
      for (const auto &parameter : gradientStages(function.front()))
        stages.insert(parameter.second);
    int64_t stage = 0;
    for (Operation &op : function.front()) {
      if (auto kernel = dyn_cast<func::CallOp>(op))
        launch(kernel, whole, [&](Value x) { return fields.address(x); });
      else if (auto loop = dyn_cast<BlocksOp>(op))
        emitLoop(loop);
      if (stages.contains(++stage))
        announce(stage);
    }
    LLVM::ReturnOp::create(b, b.constant(b.i32, 0));
  }

private:
  void launch(func::CallOp kernel, Value call, function_ref<Value(Value)> address) {
    SmallVector<Value> arguments = {context, call};
    llvm::transform(kernel.getOperands(), std::back_inserter(arguments), address);
    llvm::transform(kernel.getResults(), std::back_inserter(arguments), address);
    check(LLVM::CallOp::create(b, launcherFor(b, kernel, variant), arguments).getResult());
    check(emitObservation(b, kernel, call));
  }

  void check(Value status) {
    b.returnIf(LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, status, b.constant(b.i32, 0)),
               [&] { return status; });
  }

  void announce(int64_t stage) {
    const Value listener = b.loadField(b.pointer, whole, offsetof(heddle_call, listener));
    const Value reached = b.loadField(b.pointer, listener, offsetof(heddle_listener, reached));
    const auto type =
        LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(), {b.pointer, b.i32});
    LLVM::CallOp::create(b, type, ValueRange{reached, listener, b.constant(b.i32, stage)});
  }

  /// How far `value` moves with each row that a loop has done: not at all if it is a constant, or
  /// holds one block.
  static int64_t strideOf(Value value) {
    if (isa<SequencesType>(value.getType()))
      return sizeof(heddle_row);
    const bool hasAllRows = domainOf(value.getType()) && areaOf(value).kind != Area::Kind::State;
    return hasAllRows ? rowBytesOf(value.getType()) : 0;
  }

  /// The kernels get a copy of the call that counts only the rows of one block.
  void emitLoop(BlocksOp loop) {
    const Type bytes = LLVM::LLVMArrayType::get(b.i64, sizeof(heddle_call) / sizeof(int64_t));
    const Value part = b.spill(b.loadField(bytes, whole, 0));
    const Value rows = fields.size(Size(Size::Kind::Rows, Domain::Target));
    const Value step = b.constant(b.i32, loop.getRowsAttr().getInt());

    Block *round = &b.getBlock()->getParent()->emplaceBlock();
    const Value done = round->addArgument(b.i32, b.getLoc());
    LLVM::BrOp::create(b, b.constant(b.i32, 0), round);
    b.setInsertionPointToEnd(round);
    b.storeField(LLVM::SMinOp::create(b, step, LLVM::SubOp::create(b, rows, done)), part,
                 offsetof(heddle_call, rows) + HEDDLE_TARGET * sizeof(int32_t));
    const Value skipped = LLVM::SExtOp::create(b, b.i64, done);
    for (const func::CallOp kernel : loop.getOps<func::CallOp>()) {
      launch(kernel, part, [&](Value x) -> Value {
        const Value shift = LLVM::MulOp::create(b, skipped, b.constant(b.i64, strideOf(x)));
        return LLVM::AddOp::create(b, fields.address(x), shift);
      });
    }

    Block *after = &round->getParent()->emplaceBlock();
    const Value next = LLVM::AddOp::create(b, done, step);
    LLVM::CondBrOp::create(b, LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::slt, next, rows), round,
                           next, after, {});
    b.setInsertionPointToEnd(after);
  }

  HostBuilder &b;
  const Variant &variant;
  Value context, whole;
  CallFields fields;
};

} // namespace

std::string emitFunction(HostBuilder &b, func::FuncOp function, const Variant &variant) {
  const OpBuilder::InsertionGuard guard(b);
  auto host = b.function((function.getName() + "_" + variant.isa).str(), {b.pointer, b.pointer},
                         LLVM::Linkage::Internal);
  b.setInsertionPointToEnd(host.addEntryBlock(b));
  FunctionEmitter(b, host, variant).emit(function);
  return host.getName().str();
}

} // namespace heddle
