#include "compiler/target/ByteFormat.h"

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

  OpBuilder builder;

private:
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

} // namespace

Value ByteFormat::quantizeProduct(LinearOp op) const {
  Formulas f(op);
  const QuantizedRows x = quantizeRows(f, f.create<RotateOp>(op.getInput()));
  const QuantizedWeight w = round(f.builder, f.create<RotateOp>(op.getWeight()));
  const Value sums = f.create<TransposeOp>(w.sums);
  const Value scales = f.create<TransposeOp>(w.scales);
  const Value product = f.create<LinearOp>(x.bytes, pack(w.values));
  const Value centred = f.apply<Sub>({product, f.apply<Mul>({x.zero, sums})});
  return f.apply<Mul>({f.apply<Mul>({centred, scales}), x.scale});
}

Value ByteFormat::quantizeEmbedding(EmbedOp op) const {
  Formulas f(op);
  const QuantizedWeight table = round(f.builder, f.create<RotateOp>(op.getTable()));
  const Value bytes = f.create<EmbedOp>(pack(table.values), op.getIndices());
  const Value scales = f.create<EmbedOp>(table.scales, op.getIndices());
  const Value rows = f.create<RotateOp>(f.apply<Mul>({bytes, scales}));
  return widthOf(rows) == widthOf(op) ? rows : f.create<SliceOp>(rows, 0, widthOf(op));
}

} // namespace heddle
