#include "dialect/gradients/Scalars.h"

#include "dialect/ops/Ops.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Math/IR/Math.h>

#include <numbers>

using namespace mlir;

namespace heddle {
namespace {

/// A scalar whose operators build ops, so that a rule reads as its formula.
struct Term {
  ImplicitLocOpBuilder &builder;
  Value value;

  template <class Op, class... Terms>
  [[nodiscard]] Term apply(const Terms &...others) const {
    return {builder, Op::create(builder, value, others.value...)};
  }
  [[nodiscard]] Term literal(double x) const {
    return {builder,
            arith::ConstantOp::create(builder, builder.getF32FloatAttr(static_cast<float>(x)))};
  }
  [[nodiscard]] Term compare(arith::CmpFPredicate predicate, const Term &other) const {
    return {builder, arith::CmpFOp::create(builder, predicate, value, other.value)};
  }

  Term operator-() const { return apply<arith::NegFOp>(); }
  Term operator+(const Term &other) const { return apply<arith::AddFOp>(other); }
  Term operator-(const Term &other) const { return apply<arith::SubFOp>(other); }
  Term operator*(const Term &other) const { return apply<arith::MulFOp>(other); }
  Term operator/(const Term &other) const { return apply<arith::DivFOp>(other); }
  Term operator<(const Term &other) const { return compare(arith::CmpFPredicate::OLT, other); }
};

Term where(const Term &condition, const Term &a, const Term &b) {
  return condition.apply<arith::SelectOp>(a, b);
}

/// The chain rule for one op: from `d`, the derivative by its result `y`, gives the derivative by
/// its operand `index`. There is none where the result is a step function of that operand.
std::optional<Term> chainRule(Operation *op, unsigned index, const Term &d) {
  const auto operand = [&](unsigned i) { return Term{d.builder, op->getOperand(i)}; };
  const Term y{d.builder, op->getResult(0)}, a = operand(0), zero = d.literal(0);
  const bool first = index == 0;
  const auto toFirstIf = [&](const Term &holds, bool isFirst) {
    return isFirst ? where(holds, d, zero) : where(holds, zero, d);
  };
  return TypeSwitch<Operation *, std::optional<Term>>(op)
      .Case([&](arith::AddFOp) { return d; })
      .Case([&](arith::SubFOp) { return first ? d : -d; })
      .Case([&](arith::NegFOp) { return -d; })
      .Case([&](arith::MulFOp) { return d * operand(1 - index); })
      .Case([&](arith::DivFOp) { return first ? d / operand(1) : -(d * y / operand(1)); })
      // A tie goes to the second operand, so max(x, 0) has no slope at 0.
      .Case([&](arith::MaxNumFOp) { return toFirstIf(operand(1) < a, first); })
      .Case([&](arith::MinNumFOp) { return toFirstIf(a < operand(1), first); })
      .Case([&](arith::SelectOp) { return toFirstIf(a, index == 1); })
      .Case([&](math::AbsFOp) { return where(zero < a, d, where(a < zero, -d, zero)); })
      .Case([&](math::SqrtOp) { return d * d.literal(0.5) / y; })
      .Case([&](math::ExpOp) { return d * y; })
      .Case([&](math::LogOp) { return d / a; })
      .Case([&](math::TanhOp) { return d * (d.literal(1) - y * y); })
      .Case([&](math::SinOp) { return d * a.apply<math::CosOp>(); })
      .Case([&](math::CosOp) { return -(d * a.apply<math::SinOp>()); })
      .Case([&](math::ErfOp) {
        return d * d.literal(2 * std::numbers::inv_sqrtpi) * (-(a * a)).apply<math::ExpOp>();
      })
      .Case([&](math::PowFOp) {
        if (!first)
          return where(zero < a, d * y * a.apply<math::LogOp>(), zero);
        // A root's slope at 0 is infinite, which kernels cannot be trusted with.
        const Term b = operand(1), one = d.literal(1);
        const Term slope = d * b * a.apply<math::PowFOp>(b - one);
        return where(b < one, where(zero < a.apply<math::AbsFOp>(), slope, zero), slope);
      })
      .Case<math::FloorOp, LookupOp>([](auto) { return std::nullopt; });
}

void define(Region &target, Region &region, function_ref<Value(OpBuilder &, ValueRange)> body) {
  OpBuilder builder(region.getContext());
  Block *block = builder.createBlock(&target, {}, region.getArgumentTypes(),
                                     SmallVector(region.getNumArguments(), region.getLoc()));
  YieldOp::create(builder, region.getLoc(), body(builder, block->getArguments()));
}

} // namespace

IRMapping replay(OpBuilder &builder, Region &region, ValueRange arguments) {
  IRMapping copies;
  copies.map(region.getArguments(), arguments);
  for (Operation &op : region.front().without_terminator())
    builder.clone(op, copies);
  return copies;
}

Value buildDerivative(OpBuilder &builder, Region &region, ValueRange arguments, Value by,
                      Value seed) {
  const IRMapping copies = replay(builder, region, arguments);
  ImplicitLocOpBuilder b(region.getLoc(), builder);
  const Term any{b, seed};

  DenseMap<Value, Value> derivatives;
  derivatives[region.front().getTerminator()->getOperand(0)] = seed ? seed : any.literal(1).value;
  for (Operation &op : llvm::reverse(region.front().without_terminator())) {
    const Value d = derivatives.lookup(op.getResult(0));
    for (OpOperand &operand : op.getOpOperands()) {
      if (!d || !operand.get().getType().isF32())
        continue;
      if (const auto part = chainRule(copies.lookup(&op), operand.getOperandNumber(), {b, d})) {
        const Value earlier = derivatives.lookup(operand.get());
        derivatives[operand.get()] = earlier ? (Term{b, earlier} + *part).value : part->value;
      }
    }
  }
  return derivatives.contains(by) ? derivatives.at(by) : any.literal(0).value;
}

void defineValue(Region &target, Region &region, Value value) {
  define(target, region, [&](OpBuilder &builder, ValueRange arguments) {
    return replay(builder, region, arguments).lookup(value);
  });
}

void defineDerivative(Region &target, Region &region, Value by) {
  define(target, region, [&](OpBuilder &builder, ValueRange arguments) {
    return buildDerivative(builder, region, arguments, by);
  });
}

} // namespace heddle
