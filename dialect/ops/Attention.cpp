#include "dialect/ops/Ops.h"

using namespace mlir;

namespace heddle {

LogicalResult AttentionOp::inferReturnTypes(MLIRContext *, std::optional<Location> location,
                                            Adaptor op, SmallVectorImpl<Type> &results) {
  const auto reject = [&](auto &&...reason) {
    return emitOptionalError(location, "attention: ", reason...);
  };
  const Type query = op.getQuery().getType(), key = op.getKey().getType(),
             value = op.getValue().getType();
  const int64_t heads = op.getHeadsAttr().getInt(), shared = op.getKeyValueHeadsAttr().getInt();

  if (domainOf(query) != cast<SequencesType>(op.getSequences().getType()).getSide())
    return reject("the queries must be a row for each token of the sequences, but are ",
                  describe(query));
  if (isConstant(key) || !haveSameRows(key, value))
    return reject("keys and values must have a row for each token of one side, but are ",
                  describe(key), " and ", describe(value));
  if (heads < 1 || shared < 1 || heads % shared != 0)
    return reject(heads, " heads cannot share ", shared, " key-value heads");
  if (widthOf(query) % heads != 0)
    return reject("queries of ", describe(query), " cannot be divided among ", heads, " heads");
  if (widthOf(value) % shared != 0)
    return reject("values of ", describe(value), " cannot be divided among ", shared, " heads");
  if (const int64_t expected = widthOf(query) / heads * shared; widthOf(key) != expected)
    return reject("queries of ", describe(query), " need keys of width ", expected,
                  ", but they are ", describe(key));
  const int64_t window = op.getProperties().window ? op.getProperties().window.getInt() : 0;
  if (window < 0)
    return reject("the window is ", window, ", but must be positive, or 0 for none");
  if (window > 0 && !op.getCausal())
    return reject("a window ends at the query's own position, and so needs Mask::Causal");
  if (failed(verifyDropoutRate(location, "attention", op.getDropout())))
    return failure();

  results.push_back(withWidth(query, widthOf(value) / shared * heads));
  return success();
}

LogicalResult AttentionOp::verifyRegions() {
  const Type f32 = getType().getElementType();
  return verifyScalarRegion(getScore(), {f32, f32, f32, f32}, f32);
}

SmallVector<OpOperand *> AttentionOp::getHistory() {
  return {&getKeyMutable(), &getValueMutable()};
}

LogicalResult AttentionOp::verifyCausal() {
  if (domainOf(getKey().getType()) != Domain::Target)
    return success();
  if (domainOf(getType()) == Domain::Source)
    return emitError("attention: the source looks ahead at the target, which is not known yet "
                     "when a sentence is encoded");
  if (!getCausal())
    return emitError("attention: the decoder looks ahead at later target tokens, which are not "
                     "known yet when decoding; give it Mask::Causal");
  return success();
}

/// Checks what all gradients of attention have in common.
template <class Op>
static LogicalResult verifyGradient(Op op) {
  const AttentionOp::Properties properties = {.causal = op.getCausalAttr(),
                                              .dropout = op.getDropoutAttr(),
                                              .heads = op.getHeadsAttr(),
                                              .keyValueHeads = op.getKeyValueHeadsAttr(),
                                              .rowwise = nullptr,
                                              .window = op.getWindowAttr()};
  const SmallVector<Value> operands = {op.getQuery(), op.getKey(), op.getValue(),
                                       op.getSequences()};
  SmallVector<Type> result;
  if (failed(AttentionOp::inferReturnTypes(op.getContext(), op.getLoc(),
                                           {operands, nullptr, properties}, result)))
    return failure();
  if (op.getGradient().getType() != result.front())
    return op.emitOpError("needs a gradient of ") << describe(result.front());

  const Type statistic = withWidth(result.front(), op.getHeadsAttr().getInt());
  if (op.getPeak().getType() != statistic || op.getTotal().getType() != statistic ||
      op.getMean().getType() != statistic)
    return op.emitOpError("needs a peak, a total and a mean of ") << describe(statistic);
  const Type f32 = Float32Type::get(op.getContext());
  return success(llvm::all_of(op->getRegions(), [&](Region &region) {
    return succeeded(verifyScalarRegion(region, {f32, f32, f32, f32}, f32));
  }));
}

LogicalResult QueryGradientOp::verifyRegions() {
  if (getResult().getType() != getQuery().getType())
    return emitOpError("must give a gradient shaped like the queries");
  return verifyGradient(*this);
}

LogicalResult KeyGradientOp::verifyRegions() {
  if (getByKey().getType() != getKey().getType() || getByValue().getType() != getValue().getType())
    return emitOpError("must give gradients shaped like the keys and the values");
  if (getKeySequences().getType().getSide() != sideOf(getKey().getType()))
    return emitOpError("needs the sequences of the keys' side");
  return verifyGradient(*this);
}

LogicalResult TableGradientOp::verifyRegions() { return verifyGradient(*this); }

/// For each key, `op` makes `ofQueries` passes as wide as a query, each a dot product or a weighted
/// sum, and `ofValues` passes as wide as the result of attention.
static Cost passesOverKeys(AttendingOpInterface op, int64_t ofQueries, int64_t ofValues) {
  const auto value =
      static_cast<int64_t>(widthOf(op.getValue()) / op.getKeyValueHeads() * op.getHeads());
  return {.perKey = 2 * (ofQueries * widthOf(op.getQuery()) + ofValues * value)};
}

Cost AttentionOp::countOperations() { return passesOverKeys(*this, 1, 1); }
Cost QueryGradientOp::countOperations() { return passesOverKeys(*this, 2, 1); }
Cost KeyGradientOp::countOperations() { return passesOverKeys(*this, 2, 2); }
Cost TableGradientOp::countOperations() { return passesOverKeys(*this, 1, 1); }

} // namespace heddle
