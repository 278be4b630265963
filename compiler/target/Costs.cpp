#include "compiler/target/Costs.h"

#include "compiler/target/Layout.h"
#include "dialect/ir/Diagnostics.h"
#include "dialect/ops/Functions.h"
#include "dialect/ops/Ops.h"

#include <fmt/format.h>
#include <llvm/ADT/TypeSwitch.h>
#include <llvm/Support/Path.h>

using namespace mlir;

namespace heddle {
namespace {

/// Whether `op` touches just one row of `matrix` for each of its own.
bool picksRowsOf(Operation *op, Value matrix) {
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](EmbedOp op) { return matrix == op.getTable(); })
      .Case([&](ScatterRowsOp op) { return matrix == op.getInto() || matrix == op.getResult(); })
      .Default(false);
}

void countBytes(Value value, Cost &cost) {
  const auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type || ShapedType::isDynamic(widthOf(type)) || value.use_empty())
    return;
  Operation *op = isa<OpResult>(value) ? value.getDefiningOp() : *value.user_begin();
  if (isa<LookupOp>(op) || (isa<AppendOp>(op) && value == cast<AppendOp>(op).getCache()))
    return;
  const int64_t row =
      hasMultipliers(type) ? rowBytesOf(type) : widthOf(type) * type.getElementTypeBitWidth() / 8;
  if (auto attending = dyn_cast<AttendingOpInterface>(op);
      attending && (value == attending.getKey() || value == attending.getValue()))
    cost.perKey += row;
  else if (picksRowsOf(op, value))
    cost.perRow += row;
  else
    cost += Cost::ofRows(type, row);
}

std::string summaryOf(Block &body) {
  const auto nameOf = [](Operation *op) { return op->getName().stripDialect().str(); };
  const auto main = llvm::find_if(body, llvm::IsaPred<HeavyOpInterface, CrossEntropyOp>);
  if (main == body.end()) {
    const Value result = body.getTerminator()->getOperand(0);
    Operation &first = body.front();
    return fmt::format("{} {}", isConstant(result.getType()) ? nameOf(&first) : "rows",
                       std::max(widthOf(result), widthOf(first.getResult(0))));
  }
  const Type result = main->getResultTypes().front();
  return nameOf(&*main) + " " +
         TypeSwitch<Operation *, std::string>(&*main)
             .Case([&](LinearOp op) {
               return fmt::format("{} -> {}", widthOf(op.getInput()), widthOf(result));
             })
             .Case([](AttendingOpInterface op) {
               const auto heads = static_cast<int64_t>(op.getHeads());
               return fmt::format("{} x {}", heads, widthOf(op.getQuery()) / heads);
             })
             .Default([&](Operation *op) {
               return isConstant(result) ? fmt::format("{} x {}", heightOf(result), widthOf(result))
                                         : std::to_string(widthOf(op->getOperand(0)));
             });
}

} // namespace

KernelCosts costsOf(func::CallOp call) {
  Block &body = kernelOf(call).front();
  KernelCosts costs;
  costs.summary = summaryOf(body);
  costs.source = llvm::sys::path::filename(sourceLine(call.getLoc())).str();

  for (CostOpInterface op : body.getOps<CostOpInterface>())
    costs.operations += op.countOperations();
  for (const Value value :
       llvm::concat<const Value>(SmallVector<Value>(body.getArguments()),
                                 SmallVector<Value>(body.getTerminator()->getOperands()))) {
    countBytes(value, costs.bytes);
    if (domainOf(value.getType()))
      costs.rows = sideOf(value.getType());
  }
  for (AttendingOpInterface op : body.getOps<AttendingOpInterface>()) {
    costs.rows = sideOf(op.getQuery().getType());
    costs.keys = sideOf(op.getKey().getType());
    costs.causal = op.getCausal();
  }
  return costs;
}

} // namespace heddle
