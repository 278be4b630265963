#include "compiler/kernels/Scalars.h"

#include "compiler/kernels/Math.h"
#include "compiler/lowering/Internals.h"
#include "compiler/target/Layout.h"
#include "dialect/ir/Noise.h"
#include "dialect/ops/Ops.h"
#include "runtime/Program.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Math/IR/Math.h>

using Halide::Expr;
namespace arith = mlir::arith;
namespace math = mlir::math;

namespace heddle {
namespace {

Expr constant(arith::ConstantOp op) {
  if (auto real = dyn_cast<mlir::FloatAttr>(op.getValue()))
    return static_cast<float>(real.getValueAsDouble());
  const llvm::APInt bits = cast<mlir::IntegerAttr>(op.getValue()).getValue();
  return unsignedConstant(static_cast<int>(bits.getBitWidth()), bits.getZExtValue());
}

/// Kernels assume that no value is NaN, so a predicate is known by what it gives for less, equal
/// and greater.
Expr compare(arith::CmpFPredicate predicate, const Expr &a, const Expr &b) {
  const auto holds = [&](float x, float y) {
    return arith::applyCmpPredicate(predicate, llvm::APFloat(x), llvm::APFloat(y));
  };
  const bool less = holds(0, 1), equal = holds(0, 0), greater = holds(1, 0);
  if (less == greater)
    return less == equal ? unsignedConstant(1, less) : equal ? a == b : a != b;
  const Expr &low = less ? a : b, &high = less ? b : a;
  return equal ? low <= high : low < high;
}

Expr lookup(LookupOp op, const Expr &row, const Expr &column, Interface &interface) {
  const mlir::Type table = op.getTable().getType();
  return interface.load(op.getTable(), indexInto(widthOf(table), column),
                        indexInto(heightOf(table), row));
}

Expr translate(mlir::Operation &op, llvm::ArrayRef<Expr> x, Interface &interface) {
  return llvm::TypeSwitch<mlir::Operation *, Expr>(&op)
      .Case([&](arith::ConstantOp op) { return constant(op); })
      .Case([&](LookupOp op) { return lookup(op, x[1], x[2], interface); })
      .Case([&](arith::AddFOp) { return x[0] + x[1]; })
      .Case([&](arith::SubFOp) { return x[0] - x[1]; })
      .Case([&](arith::MulFOp) { return x[0] * x[1]; })
      .Case([&](arith::DivFOp) { return x[0] / x[1]; })
      .Case([&](arith::NegFOp) { return -x[0]; })
      .Case([&](arith::MinNumFOp) { return min(x[0], x[1]); })
      .Case([&](arith::MaxNumFOp) { return max(x[0], x[1]); })
      .Case([&](arith::CmpFOp op) { return compare(op.getPredicate(), x[0], x[1]); })
      .Case([&](arith::SelectOp) { return select(x[0], x[1], x[2]); })
      .Case([&](arith::FPToUIOp) { return Halide::cast<uint8_t>(Halide::cast<int>(x[0])); })
      .Case([&](arith::TruncFOp) { return elementary::toBf16(x[0]); })
      .Case([&](math::AbsFOp) { return abs(x[0]); })
      .Case([&](math::FloorOp) { return floor(x[0]); })
      .Case([&](math::SqrtOp) { return sqrt(x[0]); })
      .Case([&](math::ExpOp) { return elementary::exp(x[0]); })
      .Case([&](math::LogOp) { return elementary::log(x[0]); })
      .Case([&](math::PowFOp) { return elementary::pow(x[0], x[1]); })
      .Case([&](math::TanhOp) { return elementary::tanh(x[0]); })
      .Case([&](math::ErfOp) { return erf(x[0]); })
      .Case([&](math::SinOp) { return sin(x[0]); })
      .Case([&](math::CosOp) { return cos(x[0]); });
}

} // namespace

Expr translate(mlir::Region &region, const std::vector<Expr> &arguments, Interface &interface) {
  LetChain lets;
  llvm::DenseMap<mlir::Value, Expr> names;
  for (const auto &[argument, expression] : llvm::zip(region.getArguments(), arguments))
    names[argument] = lets.bind(expression);
  for (mlir::Operation &op : region.front().without_terminator()) {
    const auto operands =
        llvm::map_to_vector(op.getOperands(), [&](mlir::Value x) { return names.lookup(x); });
    names[op.getResult(0)] = lets.bind(Halide::strict_float(translate(op, operands, interface)));
  }
  return lets.around(names.lookup(region.front().getTerminator()->getOperand(0)));
}

Expr elementwise(mlir::Operation *op, llvm::function_ref<Expr(mlir::Value)> input,
                 const Expr &column, const Expr &row, Interface &interface) {
  if (auto dropping = dyn_cast<DropOp>(op))
    return drop(input(dropping.getInput()),
                interface.field(dropping.getSequences(), offsetof(heddle_row, noise), row),
                interface.scalar(dropping.getSite()), column, dropping.getRate());
  std::vector<Expr> elements;
  llvm::transform(op->getOperands(), std::back_inserter(elements), input);
  return translate(cast<MapOp>(op).getRegion(), elements, interface);
}

Expr drop(const Expr &x, const Expr &noise, const Expr &site, const Expr &column,
          const llvm::APFloat &rate) {
  const auto word = [](const Expr &number) { return Halide::cast<uint32_t>(number); };
  const double share = rate.convertToDouble();
  // Signed, as few vector units compare unsigned numbers.
  const Expr bits = Halide::cast<int32_t>(noiseAt(word(noise), word(site), word(column)));
  return strict_float(
      x * select(bits < noiseThreshold(share), 0.0F, static_cast<float>(1 / (1 - share))));
}

Expr indexInto(int64_t size, const Expr &x) {
  // Clamped as a float, which may be beyond any int, and again for bounds inference to see.
  const int last = static_cast<int>(size) - 1;
  return clamp(Halide::cast<int>(min(x, static_cast<float>(last))), 0, last);
}

Expr unpadded(const Expr &x, const Expr &column, mlir::Type type) {
  const auto width = static_cast<int>(widthOf(type));
  return width == extentOf(type) ? x : select(column < width, x, Halide::cast(x.type(), 0));
}

} // namespace heddle
