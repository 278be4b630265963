// Weights as signed bytes, with a scale for each output.
#include "compiler/target/ByteFormat.h"

using namespace mlir;

namespace heddle {
namespace {

class Int8Format : public ByteFormat {
public:
  /// As in `heddle.quantize`.
  explicit Int8Format(bool pairs) : pairs(pairs) {}

  [[nodiscard]] StringRef id() const override { return pairs ? "int8-pairs" : "int8"; }

  [[nodiscard]] WeightFormatAttr describe(MLIRContext *context) const override {
    return WeightFormatAttr::get(context, id(), IntegerType::get(context, 8), /*group=*/4,
                                 /*block=*/QuantizeOp::run, ScaleLayout::PerRow);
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
    case ByteProduct::Halves:
      plan.sumsHalves = true;
      break;
    case ByteProduct::Widened:
    case ByteProduct::Quads:
      break;
    }
    return plan;
  }

private:
  [[nodiscard]] QuantizedWeight round(OpBuilder &builder, Value rotated) const override {
    auto op = QuantizeOp::create(builder, rotated.getLoc(), rotated, pairs);
    return {op.getValues(), op.getScales(), op.getSums()};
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
