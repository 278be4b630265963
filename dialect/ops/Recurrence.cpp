#include "dialect/ops/Ops.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace heddle {

/// The type of a row of `input` for each token of `sequences`.
static LogicalResult inferNeighbours(std::optional<Location> location, StringRef name, Type input,
                                     Value sequences, SmallVectorImpl<Type> &results) {
  const Domain side = cast<SequencesType>(sequences.getType()).getSide();
  if (isConstant(input) || sideOf(input) != side)
    return emitOptionalError(location, name, ": needs a row for each token of the sequences, ",
                             "but got ", describe(input));
  results.push_back(rowsType(side, widthOf(input), Float32Type::get(input.getContext())));
  return success();
}

static LogicalResult verifyDirection(Operation *op, bool reverse) {
  if (!reverse || domainOf(op->getResultTypes().front()) != Domain::Target)
    return success();
  return op->emitError(op->getName().stripDialect())
         << ": the decoder looks ahead at later target tokens, which are not known yet when "
            "decoding; only the source can be read with Direction::Backward";
}

LogicalResult ShiftOp::inferReturnTypes(MLIRContext *, std::optional<Location> location, Adaptor op,
                                        SmallVectorImpl<Type> &results) {
  return inferNeighbours(location, "shift", op.getInput().getType(), op.getSequences(), results);
}

SmallVector<OpOperand *> ShiftOp::getHistory() { return {&getInputMutable()}; }
LogicalResult ShiftOp::verifyCausal() { return verifyDirection(*this, getReverse()); }

LogicalResult ScanOp::inferReturnTypes(MLIRContext *, std::optional<Location> location, Adaptor op,
                                       SmallVectorImpl<Type> &results) {
  const Type decay = op.getDecay().getType(), input = op.getInput().getType();
  if (decay != input)
    return emitOptionalError(location, "scan: the decay is ", describe(decay),
                             ", but the input is ", describe(input));
  return inferNeighbours(location, "scan", input, op.getSequences(), results);
}

Cost ScanOp::countOperations() { return Cost::ofElements(*this, 2); }

// The kernel reads each token's result back for the next token, so it must store it unchanged.
// NOLINTNEXTLINE(readability-convert-member-functions-to-static): an interface's method.
bool ScanOp::takesEpilogue() { return false; }

// It reads no operand at another token's row, but only its own result.
// NOLINTNEXTLINE(readability-convert-member-functions-to-static): an interface's method.
SmallVector<OpOperand *> ScanOp::getHistory() { return {}; }
LogicalResult ScanOp::verifyCausal() { return verifyDirection(*this, getReverse()); }

Value ScanOp::buildStep(OpBuilder &builder, Value states) {
  const Value before = ShiftOp::create(builder, getLoc(), states, getSequences());
  return MapOp::create(builder, getLoc(), ValueRange{getDecay(), before, getInput()},
                       [&](OpBuilder &inside, ValueRange x) -> Value {
                         const Value kept = arith::MulFOp::create(inside, getLoc(), x[0], x[1]);
                         return arith::AddFOp::create(inside, getLoc(), kept, x[2]);
                       });
}

} // namespace heddle
