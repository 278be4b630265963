#include "dialect/ops/Ops.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/IR/PatternMatch.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace heddle {

static bool isScalarOp(Operation &op) {
  using namespace arith;
  using namespace math;
  const auto isScalar = [](Type type) {
    return type.isF32() || type.isBF16() || type.isSignlessInteger(1) || type.isSignlessInteger(8);
  };
  return llvm::all_of(op.getResultTypes(), isScalar) &&
         isa<LookupOp, YieldOp, ConstantOp, AddFOp, SubFOp, MulFOp, DivFOp, NegFOp, MinNumFOp,
             MaxNumFOp, CmpFOp, SelectOp, FPToUIOp, TruncFOp, AbsFOp, FloorOp, SqrtOp, ExpOp, LogOp,
             PowFOp, TanhOp, ErfOp, SinOp, CosOp>(op);
}

LogicalResult verifyScalarRegion(Region &region, TypeRange arguments, Type result) {
  Operation *owner = region.getParentOp();
  if (!llvm::equal(region.getArgumentTypes(), arguments))
    return owner->emitOpError("expects a region with the arguments ") << arguments;
  const auto isForeignScalar = [&](Value x) {
    return x.getParentRegion() != &region && !isa<RankedTensorType>(x.getType());
  };
  for (Operation &op : region.front()) {
    if (!isScalarOp(op))
      return op.emitOpError("is not allowed in a scalar region");
    if (llvm::any_of(op.getOperands(), isForeignScalar))
      return op.emitOpError("uses a scalar from outside its region");
  }
  auto yield = dyn_cast<YieldOp>(region.front().back());
  if (!yield || yield.getValues().getTypes() != TypeRange(result))
    return owner->emitOpError("expects its region to yield ") << result;
  return success();
}

FailureOr<RankedTensorType> MapOp::broadcast(Location location, TypeRange inputs) {
  if (inputs.empty())
    return mlir::emitError(location, "elementwise arithmetic needs a tensor");
  Type tallest = inputs.front(), widest = inputs.front();
  for (const Type input : inputs) {
    if (heightOf(tallest) == 1)
      tallest = input;
    if (widthOf(widest) == 1)
      widest = input;
    const bool rowsFit = heightOf(input) == 1 || haveSameRows(input, tallest);
    const bool columnsFit = widthOf(input) == 1 || widthOf(input) == widthOf(widest);
    if (!rowsFit || !columnsFit)
      return mlir::emitError(location, "elementwise arithmetic on shapes that do not match: ")
             << describe(rowsFit ? widest : tallest) << " and " << describe(input);
  }
  return withWidth(tallest, widthOf(widest));
}

static SmallVector<Type> elementTypes(ValueRange tensors) {
  return llvm::map_to_vector(tensors, [](Value tensor) { return getElementTypeOrSelf(tensor); });
}

void MapOp::build(OpBuilder &builder, OperationState &state, ValueRange inputs,
                  function_ref<Value(OpBuilder &, ValueRange)> body) {
  build(builder, state, broadcast(state.location, inputs).value_or(nullptr), inputs, body);
}

void MapOp::build(OpBuilder &builder, OperationState &state, RankedTensorType shape,
                  ValueRange inputs, function_ref<Value(OpBuilder &, ValueRange)> body) {
  const OpBuilder::InsertionGuard guard(builder);
  Block *block = builder.createBlock(state.addRegion(), {}, elementTypes(inputs),
                                     SmallVector<Location>(inputs.size(), state.location));
  const Value element = body(builder, block->getArguments());
  YieldOp::create(builder, state.location, element);
  state.addOperands(inputs);
  state.addTypes(shape.cloneWith(std::nullopt, element.getType()));
}

LogicalResult MapOp::verifyRegions() {
  const RankedTensorType shape = broadcast(getLoc(), getInputs().getTypes()).value_or(nullptr);
  if (!shape)
    return failure();
  if (!haveSameRows(shape, getType()) ||
      (widthOf(shape) != 1 && widthOf(shape) != widthOf(getType())))
    return emitOpError("has inputs that broadcast to ")
           << describe(shape) << ", not " << describe(getType());
  return verifyScalarRegion(getRegion(), elementTypes(getInputs()), getType().getElementType());
}

/// Copies the body of `map`, given the scalar for each of its input tensors.
static Value inlineBody(OpBuilder &builder, MapOp map, const IRMapping &scalars) {
  IRMapping mapping;
  for (auto [argument, input] : llvm::zip(map.getBody()->getArguments(), map.getInputs()))
    mapping.map(argument, scalars.lookup(input));
  for (Operation &op : map.getBody()->without_terminator())
    builder.clone(op, mapping);
  return mapping.lookup(map.getBody()->getTerminator()->getOperand(0));
}

/// map(f, map(g, x), y) -> map(f . g, x, y), where that does not compute g more often.
static LogicalResult mergeProducer(MapOp op, PatternRewriter &rewriter) {
  const auto inputs = op.getInputs();
  const auto found = llvm::find_if(inputs, [&](Value input) {
    return input.getDefiningOp<MapOp>() && llvm::all_equal(input.getUsers()) &&
           haveSameRows(input.getType(), op.getType()) && widthOf(input) == widthOf(op.getType());
  });
  if (found == inputs.end())
    return failure();
  auto producer = (*found).getDefiningOp<MapOp>();

  llvm::SetVector<Value> merged(llvm::from_range, producer.getInputs());
  merged.insert_range(inputs);
  merged.remove(producer);
  rewriter.replaceOpWithNewOp<MapOp>(
      op, op.getType(), merged.getArrayRef(), [&](OpBuilder &builder, ValueRange arguments) {
        IRMapping scalars;
        scalars.map(merged, arguments);
        scalars.map(producer.getResult(), inlineBody(builder, producer, scalars));
        return inlineBody(builder, op, scalars);
      });
  return success();
}

/// map((a, b) -> f(a), x, y) -> map(f, x), unless y alone gives the result its rows.
static LogicalResult dropUnusedInput(MapOp op, PatternRewriter &rewriter) {
  for (const BlockArgument argument : llvm::reverse(op.getBody()->getArguments())) {
    const auto givesRows = [&](OpOperand &other) {
      return other.getOperandNumber() != argument.getArgNumber() &&
             haveSameRows(other.get().getType(), op.getType());
    };
    if (argument.use_empty() && llvm::any_of(op->getOpOperands(), givesRows)) {
      rewriter.modifyOpInPlace(op, [&] {
        op->eraseOperand(argument.getArgNumber());
        op.getBody()->eraseArgument(argument.getArgNumber());
      });
      return success();
    }
  }
  return failure();
}

/// map(a -> a, x) -> x
static LogicalResult removeIdentity(MapOp op, PatternRewriter &rewriter) {
  auto same = dyn_cast<BlockArgument>(op.getBody()->getTerminator()->getOperand(0));
  if (!same || op.getInputs()[same.getArgNumber()].getType() != op.getType())
    return failure();
  rewriter.replaceOp(op, op.getInputs()[same.getArgNumber()]);
  return success();
}

LogicalResult MapOp::canonicalize(MapOp op, PatternRewriter &rewriter) {
  return success(succeeded(removeIdentity(op, rewriter)) ||
                 succeeded(dropUnusedInput(op, rewriter)) ||
                 succeeded(mergeProducer(op, rewriter)));
}

LogicalResult GenerateOp::verifyRegions() {
  const Type f32 = getType().getElementType();
  return verifyScalarRegion(getRegion(), {f32, f32}, f32);
}

static int64_t countScalarOps(Block &body) {
  return llvm::count_if(body.without_terminator(),
                        [](Operation &op) { return !isa<arith::ConstantOp>(op); });
}

Cost MapOp::countOperations() { return Cost::ofElements(*this, countScalarOps(*getBody())); }
Cost GenerateOp::countOperations() { return Cost::ofElements(*this, countScalarOps(*getBody())); }

LogicalResult verifyDropoutRate(std::optional<Location> location, StringRef name,
                                const APFloat &rate) {
  const double share = rate.convertToDouble();
  if (share >= 0 && share < 1)
    return success();
  return emitOptionalError(location, name, ": the rate", name == "dropout" ? "" : " of dropout",
                           " must be at least 0 and below 1, but is ", share);
}

LogicalResult DropoutOp::verify() { return verifyDropoutRate(getLoc(), "dropout", getRate()); }

LogicalResult DropOp::verify() {
  if (domainOf(getType()) != getSequences().getType().getSide())
    return emitOpError("needs rows and sequences of one side");
  return verifyDropoutRate(getLoc(), "drop", getRate());
}

} // namespace heddle
