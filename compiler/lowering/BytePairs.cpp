#include "compiler/lowering/BytePairs.h"

using namespace Halide;
using Internal::Call;
using Internal::VectorReduce;

namespace heddle {
namespace {

/// Rewrites each sum of four products of bytes as a sum of two pairs.
class SumInPairs : public Internal::IRMutator {
public:
  /// From the terms of a sum to their 16-bit pairs; or to nothing, which leaves the sum as it is.
  using Pairing = Expr (*)(const Expr &terms);

  explicit SumInPairs(Pairing pairing) : pairing(pairing) {}

private:
  using IRMutator::visit;

  Expr visit(const VectorReduce *op) override {
    const int lanes = op->type.lanes();
    const bool sumsQuads =
        op->op == VectorReduce::Add && op->type.is_int() && op->value.type().lanes() == 4 * lanes;
    const Expr pairs = sumsQuads ? pairing(op->value) : Expr();
    if (!pairs.defined())
      return IRMutator::visit(op);
    return VectorReduce::make(VectorReduce::Add, cast(Int(32, 2 * lanes), pairs), lanes);
  }

  Pairing pairing;
};

/// Undefined if they may not fit.
Expr in16Bits(const Expr &terms) {
  return Internal::lossless_cast(Int(16, terms.type().lanes()), terms);
}

Expr saturatingPairs(const Expr &terms) {
  if (const Call *both = Call::as_intrinsic(terms, {Call::widening_add})) {
    const Expr first = saturatingPairs(both->args[0]), second = saturatingPairs(both->args[1]);
    return first.defined() && second.defined() ? first + second : Expr();
  }
  const Expr products = in16Bits(terms);
  if (!products.defined())
    return {};
  return VectorReduce::make(VectorReduce::SaturatingAdd, products, products.type().lanes() / 2);
}

/// Lets each 16-bit sum of two products saturate.
class SaturatePairs : public Internal::IRMutator {
  using IRMutator::visit;

  Expr visit(const VectorReduce *op) override {
    const int lanes = op->type.lanes();
    const bool sumsPairs = op->op == VectorReduce::Add && op->type == Int(16, lanes) &&
                           op->value.type().lanes() == 2 * lanes;
    return sumsPairs ? VectorReduce::make(VectorReduce::SaturatingAdd, op->value, lanes)
                     : IRMutator::visit(op);
  }
};

Expr evenAndOddPairs(const Expr &terms) {
  const Expr products = in16Bits(terms);
  const Call *product =
      products.defined() ? Call::as_intrinsic(products, {Call::widening_mul}) : nullptr;
  if (product == nullptr)
    return {};
  // Narrowing 16-bit lanes takes one instruction, where a slice might become a strided load.
  const int lanes = products.type().lanes() / 2;
  const auto half = [&](int operand, int shift) {
    return cast(Int(8, lanes), reinterpret(UInt(16, lanes), product->args[operand]) >> shift);
  };
  return widening_mul(half(0, 0), half(1, 0)) + widening_mul(half(0, 8), half(1, 8));
}

} // namespace

void sumInSaturatingPairs(Pipeline &pipeline) {
  pipeline.add_custom_lowering_pass(new SumInPairs(saturatingPairs));
  pipeline.add_custom_lowering_pass(new SaturatePairs);
}

void sumEvenAndOddBytes(Pipeline &pipeline) {
  pipeline.add_custom_lowering_pass(new SumInPairs(evenAndOddPairs));
}

} // namespace heddle
