// Elementwise arithmetic: a `heddle.map` on tensors, and the bare scalar op on single numbers.
#include "frontend/dsl/Tracer.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Math/IR/Math.h>

namespace arith = mlir::arith;
namespace math = mlir::math;
using mlir::OpBuilder;
using mlir::Value;
using mlir::ValueRange;

namespace heddle {
namespace {

using Emit = llvm::function_ref<Value(OpBuilder &, mlir::Location, ValueRange)>;

Tensor elementwise(const char *name, llvm::ArrayRef<Operand> operands, Emit emit) {
  Call call(name, operands.front().location);
  llvm::SmallVector<Value> tensors;
  bool hasScalar = false;
  for (const Operand &operand : operands) {
    if (operand.isLiteral)
      call.checkLiteral(operand.literal);
    else if (isa<mlir::RankedTensorType>(call.value(operand.tensor).getType()))
      tensors.push_back(call.value(operand.tensor));
    else
      hasScalar = true;
  }

  if (std::optional<OpBuilder> inside = call.scalarBuilder(); hasScalar || tensors.empty()) {
    if (!inside && !hasScalar)
      return generate(1, 1, [&](Tensor, Tensor) { return elementwise(name, operands, emit); });
    const auto scalars = llvm::map_to_vector(operands, [&](auto &x) { return call.scalar(x); });
    return wrap(emit(inside.value(), call.location, scalars));
  }

  call.check(MapOp::broadcast(call.location, ValueRange(tensors).getTypes()));
  const auto body = [&](OpBuilder &inside, ValueRange elements) {
    auto next = elements.begin();
    const auto scalars = llvm::map_to_vector(operands, [&](const Operand &operand) {
      return operand.isLiteral ? call.literal(inside, operand.literal) : *next++;
    });
    return emit(inside, call.location, scalars);
  };
  return wrap(MapOp::create(call.builder, call.location, tensors, body));
}

template <class Op, class... Operands>
Tensor apply(const char *name, const Operands &...operands) {
  return elementwise(name, {operands...}, [](OpBuilder &b, mlir::Location at, ValueRange x) {
    return Op::create(b, at, x).getResult();
  });
}

Tensor compare(const char *name, arith::CmpFPredicate predicate, const Operand &left,
               const Operand &right) {
  return elementwise(name, {left, right}, [&](OpBuilder &b, mlir::Location at, ValueRange x) {
    const Value holds = arith::CmpFOp::create(b, at, predicate, x[0], x[1]);
    // With uitofp here, canonicalisation would turn a comparison of this result into one of
    // integers, which kernels do not have.
    const Value one = arith::ConstantOp::create(b, at, b.getF32FloatAttr(1));
    const Value zero = arith::ConstantOp::create(b, at, b.getF32FloatAttr(0));
    return arith::SelectOp::create(b, at, holds, one, zero).getResult();
  });
}

} // namespace

Tensor operator+(Operand a, Operand b) { return apply<arith::AddFOp>("+", a, b); }
Tensor operator-(Operand a, Operand b) { return apply<arith::SubFOp>("-", a, b); }
Tensor operator*(Operand a, Operand b) { return apply<arith::MulFOp>("*", a, b); }
Tensor operator/(Operand a, Operand b) { return apply<arith::DivFOp>("/", a, b); }
Tensor operator-(Operand x) { return apply<arith::NegFOp>("-", x); }
Tensor min(Operand a, Operand b) { return apply<arith::MinNumFOp>("min", a, b); }
Tensor max(Operand a, Operand b) { return apply<arith::MaxNumFOp>("max", a, b); }
Tensor pow(Operand base, Operand exponent) { return apply<math::PowFOp>("pow", base, exponent); }
Tensor abs(Operand x) { return apply<math::AbsFOp>("abs", x); }
Tensor floor(Operand x) { return apply<math::FloorOp>("floor", x); }
Tensor sqrt(Operand x) { return apply<math::SqrtOp>("sqrt", x); }
Tensor exp(Operand x) { return apply<math::ExpOp>("exp", x); }
Tensor log(Operand x) { return apply<math::LogOp>("log", x); }
Tensor tanh(Operand x) { return apply<math::TanhOp>("tanh", x); }
Tensor erf(Operand x) { return apply<math::ErfOp>("erf", x); }
Tensor sin(Operand x) { return apply<math::SinOp>("sin", x); }
Tensor cos(Operand x) { return apply<math::CosOp>("cos", x); }

Tensor operator<(Operand a, Operand b) { return compare("<", arith::CmpFPredicate::OLT, a, b); }
Tensor operator<=(Operand a, Operand b) { return compare("<=", arith::CmpFPredicate::OLE, a, b); }
Tensor operator>(Operand a, Operand b) { return compare(">", arith::CmpFPredicate::OGT, a, b); }
Tensor operator>=(Operand a, Operand b) { return compare(">=", arith::CmpFPredicate::OGE, a, b); }
Tensor operator==(Operand a, Operand b) { return compare("==", arith::CmpFPredicate::OEQ, a, b); }
Tensor operator!=(Operand a, Operand b) { return compare("!=", arith::CmpFPredicate::ONE, a, b); }

Tensor operator!(Operand x) { return x == 0; }

Tensor operator&&(Operand a, Operand b) {
  const Call call("&&", a.location);
  return where(a, b != 0, 0);
}

Tensor operator||(Operand a, Operand b) {
  const Call call("||", a.location);
  return where(a, 1, b != 0);
}

Tensor where(Operand condition, Operand a, Operand b) {
  const auto select = [](OpBuilder &inside, mlir::Location at, ValueRange x) {
    const Value zero = arith::ConstantOp::create(inside, at, inside.getF32FloatAttr(0));
    const Value holds = arith::CmpFOp::create(inside, at, arith::CmpFPredicate::ONE, x[0], zero);
    return arith::SelectOp::create(inside, at, holds, x[1], x[2]).getResult();
  };
  return elementwise("where", {condition, a, b}, select);
}

template <int>
Tensor generate(int rows, int width, const std::function<Tensor(Tensor, Tensor)> &element,
                Location location) {
  Call call("generate", location);
  const mlir::Type type = call.constantType({rows, width});
  const auto body =
      call.traceScalars(2, [&](llvm::ArrayRef<Tensor> at) { return element(at[0], at[1]); });
  auto op = GenerateOp::create(call.builder, call.location, type);
  op.getRegion().takeBody(*body);
  return wrap(op);
}

template <int>
Tensor lookup(Tensor table, Operand row, Operand column) {
  const Call call("lookup", row.location);
  std::optional<OpBuilder> inside = call.scalarBuilder();
  if (!inside)
    call.reject("can only be used in a score function or in `generate`");
  const Value matrix = call.matrix(table);
  if (!isConstant(matrix.getType()))
    call.reject("the table must be made of parameters alone, but is {}",
                describe(matrix.getType()));
  const Value r = call.scalar(row), c = call.scalar(column);
  return wrap(LookupOp::create(*inside, call.location, inside->getF32Type(), matrix, r, c));
}

// Definitions link against these. See HEDDLE_OVERRIDABLE.
template Tensor generate(int, int, const std::function<Tensor(Tensor, Tensor)> &, Location);
template Tensor lookup(Tensor, Operand, Operand);

} // namespace heddle
