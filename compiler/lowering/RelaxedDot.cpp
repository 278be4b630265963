#include "compiler/lowering/RelaxedDot.h"

using namespace Halide;
using namespace Halide::Internal;

namespace heddle {
namespace {

/// `x` as the bytes that it was widened from, or undefined.
Expr asBytes(const Expr &x) {
  if (x.type().bits() == 8)
    return x;
  if (const auto *widened = x.as<Cast>())
    return asBytes(widened->value);
  const auto *repeated = x.as<Broadcast>();
  const Expr bytes = repeated != nullptr ? asBytes(repeated->value) : Expr();
  return bytes.defined() ? Broadcast::make(bytes, repeated->lanes) : Expr();
}

/// The weights and the inputs whose products are `terms`, or undefined.
std::pair<Expr, Expr> byteFactorsOf(const Expr &terms) {
  if (const auto *widened = terms.as<Cast>())
    return byteFactorsOf(widened->value);
  // A sum of weights is their product with ones. As the second operand, LLVM would negate those.
  if (terms.type().element_of() == Int(8))
    return {make_one(terms.type()), terms};
  Expr a, b;
  if (const Call *product = Call::as_intrinsic(terms, {Call::widening_mul})) {
    a = asBytes(product->args[0]);
    b = asBytes(product->args[1]);
  } else if (const auto *plain = terms.as<Mul>()) {
    a = asBytes(plain->a);
    b = asBytes(plain->b);
  }
  // Signed inputs commute with the weights. Unsigned ones must come second.
  return a.defined() && a.type().is_uint() ? std::pair(b, a) : std::pair(a, b);
}

class MarkRelaxedDotProducts : public IRMutator {
  using IRMutator::visit;

  Expr visit(const VectorReduce *op) override {
    if (op->op != VectorReduce::Add || op->type.element_of() != Int(32) ||
        op->value.type().lanes() != 4 * op->type.lanes())
      return IRMutator::visit(op);
    const auto [weights, inputs] = byteFactorsOf(op->value);
    if (!weights.defined() || !inputs.defined())
      return IRMutator::visit(op);
    return reinterpret(op->type, saturating_sub(weights, reinterpret(weights.type(), inputs)));
  }
};

} // namespace

void markRelaxedDotProducts(Pipeline &pipeline) {
  pipeline.add_custom_lowering_pass(new MarkRelaxedDotProducts);
}

} // namespace heddle
