#include "dialect/ops/Ops.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/IR/DialectImplementation.h>
#include <mlir/Interfaces/FoldInterfaces.h>
#include <mlir/Transforms/RegionUtils.h>

#include "dialect/ir/Dialect.cpp.inc"
#include "dialect/ir/Enums.cpp.inc"
#include "dialect/ir/Interfaces.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "dialect/ir/Attributes.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialect/ir/Types.cpp.inc"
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

} // namespace

void HeddleDialect::initialize() {
  addAttributes<RowsAttr, PackedAttr>();
  addTypes<SequencesType>();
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

LogicalResult PackedAttr::verify(function_ref<InFlightDiagnostic()> emitError, int64_t panel,
                                 int64_t group) {
  if (panel < 1 || group < 1)
    return emitError() << "a packed layout needs a positive panel and group";
  return success();
}

LogicalResult SequencesType::verify(function_ref<InFlightDiagnostic()> emitError, Domain side) {
  if (side != Domain::Source && side != Domain::Target)
    return emitError() << "sequences are of the source or the target, not of a cache";
  return success();
}

} // namespace heddle
