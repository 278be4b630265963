// Weights as signed bytes with a scale for each output. Activations become unsigned bytes with a
// scale and a zero point for each row, so that no token affects another. Both are rotated
// first, which spreads their outliers:
//
//     linear(x, w) -> (linear(xq, wq) - zero * sum(wq)) * wScale * xScale
#include "compiler/target/WeightFormat.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Math/IR/Math.h>

using namespace mlir;

namespace heddle {
namespace {

/// Writes formulas over tensors and literals as maps of one op each, in front of an op.
/// Canonicalisation merges them, and CSE shares them among the products of one input.
class Formulas {
public:
  explicit Formulas(Operation *before) : builder(before), location(before->getLoc()) {}

  template <class Op, class... Arguments>
  Op create(Arguments... arguments) {
    return Op::create(builder, location, arguments...);
  }

  template <class Op>
  Value apply(ValueRange tensors, std::optional<float> literal = {}) {
    return create<MapOp>(tensors, [&](OpBuilder &inside, ValueRange elements) -> Value {
      SmallVector<Value> operands = elements;
      if (literal)
        operands.push_back(
            arith::ConstantOp::create(inside, location, inside.getF32FloatAttr(*literal)));
      if constexpr (std::is_same_v<Op, arith::FPToUIOp>)
        return Op::create(inside, location, inside.getI8Type(), operands);
      else
        return Op::create(inside, location, operands);
    });
  }

private:
  OpBuilder builder;
  Location location;
};

using Add = arith::AddFOp;
using Div = arith::DivFOp;
using Max = arith::MaxNumFOp;
using Min = arith::MinNumFOp;
using Mul = arith::MulFOp;
using Sub = arith::SubFOp;

/// x ~ (bytes - zero) * scale
struct QuantizedRows {
  Value bytes, scale, zero;
};

QuantizedRows quantizeRows(Formulas &f, Value x) {
  // The range takes in 0, which the zero point then represents exactly.
  const Value low = f.apply<Min>({f.create<ReduceOp>(Reduction::Min, x)}, 0);
  const Value high = f.apply<Max>({f.create<ReduceOp>(Reduction::Max, x)}, 1e-30F);
  const Value step = f.apply<Div>(f.apply<Sub>({high, low}), 255);
  // Minima, maxima and bytes would all hide a NaN in the row. `total - total` is 0 unless there is
  // one, and then passes it on through the scale, for the runtime to report.
  const Value total = f.create<ReduceOp>(Reduction::Sum, x);
  const Value scale = f.apply<Add>({step, f.apply<Sub>({total, total})});
  const Value inverse = f.apply<math::PowFOp>(scale, -1);
  const Value zero = f.apply<math::FloorOp>(
      f.apply<Add>(f.apply<arith::NegFOp>(f.apply<Mul>({low, inverse})), 0.5));
  // The conversion rounds down, so half a step more makes it round to nearest.
  const Value offset = f.apply<Add>(zero, 0.5);
  const Value steps = f.apply<Add>({f.apply<Mul>({x, inverse}), offset});
  return {f.apply<arith::FPToUIOp>(f.apply<Min>(steps, 255)), scale, zero};
}

class Int8Format : public WeightFormat {
public:
  /// As in `heddle.quantize`.
  explicit Int8Format(bool pairs) : pairs(pairs) {}

  [[nodiscard]] StringRef id() const override { return pairs ? "int8-pairs" : "int8"; }

  [[nodiscard]] WeightFormatAttr describe(MLIRContext *context) const override {
    return WeightFormatAttr::get(context, id(), IntegerType::get(context, 8), /*group=*/4,
                                 /*block=*/QuantizeOp::run, ScaleLayout::PerRow);
  }

  [[nodiscard]] Value quantizeProduct(LinearOp op) const override {
    Formulas f(op);
    const QuantizedRows x = quantizeRows(f, f.create<RotateOp>(op.getInput()));
    auto w = quantizeWeight(f, op.getWeight());
    const Value sums = f.create<TransposeOp>(w.getSums());
    const Value scales = f.create<TransposeOp>(w.getScales());
    const Value product = f.create<LinearOp>(x.bytes, pack(w.getValues()));
    const Value centred = f.apply<Sub>({product, f.apply<Mul>({x.zero, sums})});
    return f.apply<Mul>({f.apply<Mul>({centred, scales}), x.scale});
  }

  [[nodiscard]] Value quantizeEmbedding(EmbedOp op) const override {
    Formulas f(op);
    auto table = quantizeWeight(f, op.getTable());
    const Value bytes = f.create<EmbedOp>(pack(table.getValues()), op.getIndices());
    const Value scales = f.create<EmbedOp>(table.getScales(), op.getIndices());
    const Value rows = f.create<RotateOp>(f.apply<Mul>({bytes, scales}));
    return widthOf(rows) == widthOf(op) ? rows : f.create<SliceOp>(rows, 0, widthOf(op));
  }

  [[nodiscard]] ProductPlan planProduct(const Isa &isa, bool oneRow) const override {
    // A dot-product instruction needs only the broadcast input. Without one, a product takes
    // several instructions, and four more registers hold their constant and their 16-bit results.
    constexpr int scratchWithoutDotProduct = 5;
    ProductPlan plan = {.scratchRegisters = isa.hasDotProduct() ? 1 : scratchWithoutDotProduct,
                        .panelStaysInCache = true};
    switch (isa.byteProduct) {
    case ByteProduct::Pairs:
      // Adding two groups at 16 bits saves a multiplication. A single row waits for memory anyway.
      plan.groupsPerStep = oneRow || pairs ? 1 : 2;
      plan.rereadsWeights = true;
      break;
    case ByteProduct::SignedPairs:
      // The even and the odd bytes of each operand take registers of their own.
      plan.registersPerVector = 2;
      plan.signedInput = true;
      break;
    case ByteProduct::SignedQuads:
      plan.signedInput = true;
      break;
    case ByteProduct::Widened:
    case ByteProduct::Quads:
      break;
    }
    return plan;
  }

private:
  QuantizeOp quantizeWeight(Formulas &f, Value weight) const {
    return f.create<QuantizeOp>(f.create<RotateOp>(weight).getResult(), pairs);
  }

  bool pairs;
};

} // namespace

const WeightFormat &int8Format() {
  static const Int8Format format(/*pairs=*/false);
  return format;
}

const WeightFormat &int8PairsFormat() {
  static const Int8Format format(/*pairs=*/true);
  return format;
}

} // namespace heddle
