// Both operands of a product as 16-bit integers with a scale for each row, which is exact enough to
// train with:
//
//     linear(x, w) -> linear(quantize_i16(x), quantize_i16(w)) * wScale * xScale
#include "compiler/target/WeightFormat.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace heddle {
namespace {

struct Int16Format : WeightFormat {
  [[nodiscard]] StringRef id() const override { return "int16"; }

  [[nodiscard]] WeightFormatAttr describe(MLIRContext *context) const override {
    return WeightFormatAttr::get(context, id(), IntegerType::get(context, 16), /*group=*/2,
                                 /*block=*/2, ScaleLayout::PerRow);
  }

  [[nodiscard]] Value quantizeProduct(LinearOp op) const override {
    // The input is quantised right after it is computed, so that one kernel can do both.
    ImplicitLocOpBuilder b(op.getLoc(), op.getContext());
    b.setInsertionPointAfterValue(op.getInput());
    auto x = QuantizeI16Op::create(b, op.getInput());

    b.setInsertionPoint(op);
    auto w = QuantizeI16Op::create(b, op.getWeight());
    const Value product = LinearOp::create(b, x.getValues(), pack(w.getValues()));
    const auto scale = [&](OpBuilder &inside, ValueRange e) -> Value {
      const Value half = arith::MulFOp::create(inside, b.getLoc(), e[0], e[1]);
      return arith::MulFOp::create(inside, b.getLoc(), half, e[2]);
    };
    return MapOp::create(b, ValueRange{product, w.getScales(), x.getScales()}, scale);
  }

  [[nodiscard]] ProductPlan planProduct(const Isa &isa, bool /*oneRow*/) const override {
    // Without a dot-product instruction, the products wait in a register to be added.
    return {.scratchRegisters = isa.hasDotProduct() ? 1 : 2};
  }
};

} // namespace

const WeightFormat &int16Format() {
  static const Int16Format format;
  return format;
}

} // namespace heddle
