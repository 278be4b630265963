// The dialect itself, and what is said of its functions and of any op.
#include "dialect/ops/Functions.h"
#include "dialect/ops/Ops.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/IR/DialectImplementation.h>
#include <mlir/Interfaces/FoldInterfaces.h>
#include <mlir/Transforms/RegionUtils.h>

#include "dialect/ir/Dialect.cpp.inc"
#include "dialect/ir/Interfaces.cpp.inc"
#define GET_OP_CLASSES
#include "dialect/ops/Ops.cpp.inc"

using namespace mlir;

namespace heddle {
namespace {

/// Prints #heddle.rows<target> as #target.
struct Aliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attribute, raw_ostream &name) const override {
    if (auto rows = dyn_cast<RowsAttr>(attribute))
      name << stringifyDomain(rows.getDomain());
    else if (isa<PackedAttr>(attribute))
      name << "packed";
    else
      return AliasResult::NoAlias;
    return AliasResult::FinalAlias;
  }
};

/// Keeps scalar constants in their regions, so that a function holds nothing but tensors.
struct Folding : DialectFoldInterface {
  using DialectFoldInterface::DialectFoldInterface;

  bool shouldMaterializeInto(Region * /*region*/) const override { return true; }
};

constexpr StringLiteral roleName = "heddle.role";

} // namespace

void HeddleDialect::initialize() {
  registerAttributesAndTypes();
  addOperations<
#define GET_OP_LIST
#include "dialect/ops/Ops.cpp.inc"
      >();
  addInterfaces<Aliases, Folding>();
}

SmallVector<Value> inputsOf(Operation *op) {
  llvm::SetVector<Value> inputs(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs.takeVector();
}

Cost Cost::ofRows(Type type, int64_t amount) {
  return isConstant(type) ? Cost{.fixed = amount * heightOf(type)} : Cost{.perRow = amount};
}

LogicalResult HeddleDialect::verifyOperationAttribute(Operation *op, NamedAttribute attribute) {
  if (attribute.getName() != roleName)
    return success();
  auto function = dyn_cast<func::FuncOp>(op);
  auto role = dyn_cast<RoleAttr>(attribute.getValue());
  if (!role || !function || !function.isPublic())
    return op->emitError() << roleName << " must be a #heddle.role, on a public function";
  if (findFunction(op->getParentOfType<ModuleOp>(), role.getValue()) != function)
    return op->emitError("an earlier function has the role ") << stringifyRole(role.getValue());
  return success();
}

std::optional<Role> roleOf(func::FuncOp function) {
  if (auto role = function->getAttrOfType<RoleAttr>(roleName))
    return role.getValue();
  return std::nullopt;
}

void setRole(func::FuncOp function, Role role) {
  function.setName(stringifyRole(role));
  function->setAttr(roleName, RoleAttr::get(function.getContext(), role));
}

func::FuncOp createFunction(OpBuilder &builder, Location location, Role role, TypeRange arguments) {
  auto function = func::FuncOp::create(builder, location, stringifyRole(role),
                                       builder.getFunctionType(arguments, {}));
  setRole(function, role);
  return function;
}

func::FuncOp findFunction(ModuleOp module, Role role) {
  for (const func::FuncOp function : module.getOps<func::FuncOp>())
    if (roleOf(function) == role)
      return function;
  return nullptr;
}

func::FuncOp findForward(ModuleOp module) {
  func::FuncOp forward = findFunction(module, Role::Forward);
  const auto takes = [&](Domain side) {
    auto sequences = dyn_cast<SequencesType>(forward.getArgumentTypes()[static_cast<size_t>(side)]);
    return sequences && sequences.getSide() == side;
  };
  if (forward && forward.getNumArguments() == 2 && takes(Domain::Source) && takes(Domain::Target) &&
      forward.getNumResults() == 1 && domainOf(forward.getResultTypes().front()) == Domain::Target)
    return forward;
  module.emitError("expected a @forward from source and target sequences to logits");
  return nullptr;
}

bool isInTraining(Operation *op) {
  auto function = op->getParentOfType<func::FuncOp>();
  const std::optional<Role> role = function ? roleOf(function) : std::nullopt;
  return role == Role::Evaluate || role == Role::Gradient || role == Role::Update;
}

bool callsKernels(func::FuncOp function) {
  return function.isPublic() &&
         (roleOf(function) != Role::Prepare || isTrainer(function->getParentOfType<ModuleOp>()));
}

} // namespace heddle
