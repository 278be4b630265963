#include "dialect/reference/Semantics.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Math/IR/Math.h>

#include <cmath>
#include <numeric>

using namespace mlir;

namespace heddle::reference {
namespace {

/// A scalar op as a function of up to three operands.
using Function = std::function<float(float, float, float)>;

Function unary(float (*f)(float)) {
  return [f](float x, float, float) { return f(x); };
}

template <class F>
Function binary(F f) {
  return [f](float a, float b, float) { return f(a, b); };
}

Function meaningOf(arith::ConstantOp op) {
  auto real = dyn_cast<FloatAttr>(op.getValue());
  const auto value = real ? static_cast<float>(real.getValueAsDouble())
                          : cast<IntegerAttr>(op.getValue()).getValue().getZExtValue();
  return [value](float, float, float) { return value; };
}

float roundToBf16(float x) {
  APFloat rounded(x);
  bool inexact = false;
  rounded.convert(APFloat::BFloat(), APFloat::rmNearestTiesToEven, &inexact);
  return rounded.convertToFloat();
}

Function elementOf(const Matrix &table) {
  return [&table](float, float row, float column) {
    return table(indexInto(table.height, row), indexInto(table.width, column));
  };
}

Function meaningOf(Operation *op, const Values &values) {
  using namespace arith;
  using namespace math;
  return TypeSwitch<Operation *, Function>(op)
      .Case([](ConstantOp op) { return meaningOf(op); })
      .Case([&](LookupOp op) { return elementOf(values[op.getTable()]); })
      .Case([](AddFOp) { return binary(std::plus()); })
      .Case([](SubFOp) { return binary(std::minus()); })
      .Case([](MulFOp) { return binary(std::multiplies()); })
      .Case([](DivFOp) { return binary(std::divides()); })
      .Case([](MinNumFOp) { return binary(fminf); })
      .Case([](MaxNumFOp) { return binary(fmaxf); })
      .Case([](PowFOp) { return binary(powf); })
      .Case([](CmpFOp op) {
        return binary([predicate = op.getPredicate()](float a, float b) {
          return applyCmpPredicate(predicate, APFloat(a), APFloat(b));
        });
      })
      .Case([](SelectOp) { return [](float c, float a, float b) { return c != 0 ? a : b; }; })
      .Case([](NegFOp) { return unary([](float x) { return -x; }); })
      .Case([](FPToUIOp) { return unary(truncf); })
      .Case([](TruncFOp) { return unary(roundToBf16); })
      .Case([](AbsFOp) { return unary(fabsf); })
      .Case([](FloorOp) { return unary(floorf); })
      .Case([](SqrtOp) { return unary(sqrtf); })
      .Case([](ExpOp) { return unary(expf); })
      .Case([](LogOp) { return unary(logf); })
      .Case([](TanhOp) { return unary(tanhf); })
      .Case([](ErfOp) { return unary(erff); })
      .Case([](SinOp) { return unary(sinf); })
      .Case([](CosOp) { return unary(cosf); });
}

} // namespace

std::vector<float> evaluate(Region &region, std::vector<std::vector<float>> arguments,
                            const Values &values) {
  const size_t count = arguments.front().size();
  DenseMap<Value, std::vector<float>> scalars;
  for (auto [name, argument] : llvm::zip(region.getArguments(), arguments))
    scalars[name] = std::move(argument);

  const std::vector<float> unused(count);
  for (Operation &op : region.front().without_terminator()) {
    std::array operands = {unused.data(), unused.data(), unused.data()};
    for (OpOperand &operand : op.getOpOperands())
      if (scalars.contains(operand.get()))
        operands.at(operand.getOperandNumber()) = scalars.at(operand.get()).data();
    const Function function = meaningOf(&op, values);
    std::vector<float> result(count);
    for (size_t i = 0; i < count; i++)
      result[i] = function(operands[0][i], operands[1][i], operands[2][i]);
    scalars[op.getResult(0)] = std::move(result);
  }
  return scalars.at(region.front().getTerminator()->getOperand(0));
}

static Matrix evaluate(MapOp op, const Values &values) {
  int64_t height = 1;
  for (const Value input : op.getInputs())
    if (heightOf(input.getType()) != 1)
      height = values[input].height;
  Matrix result(height, widthOf(op.getType()));
  for (int64_t r = 0; r < height; r++) {
    std::vector<std::vector<float>> arguments;
    for (const Value input : op.getInputs()) {
      const Matrix &x = values[input];
      const std::span<const float> row = x.row(r % x.height);
      if (x.width == 1)
        arguments.emplace_back(result.width, row.front());
      else
        arguments.emplace_back(row.begin(), row.end());
    }
    llvm::copy(evaluate(op.getRegion(), std::move(arguments), values), &result(r, 0));
  }
  return result;
}

static Matrix evaluate(GenerateOp op, const Values &values) {
  Matrix result(heightOf(op.getType()), widthOf(op.getType()));
  std::vector<float> columns(result.width);
  std::iota(columns.begin(), columns.end(), 0);
  for (int64_t r = 0; r < result.height; r++) {
    const std::vector<float> row(result.width, static_cast<float>(r));
    llvm::copy(evaluate(op.getRegion(), {row, columns}, values), &result(r, 0));
  }
  return result;
}

void defineElementwiseOps(Semantics &semantics) {
  semantics.define<MapOp>(evaluate);
  semantics.define<GenerateOp>(evaluate);
}

} // namespace heddle::reference
