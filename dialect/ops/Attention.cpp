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

} // namespace heddle
