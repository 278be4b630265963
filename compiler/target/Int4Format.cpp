// Weights of four bits. A row has a scale, and each block of 32 a small multiplier of its own, so
// that a weight is still a signed byte, and all but the packing is as in int8.
#include "compiler/target/ByteFormat.h"
#include "compiler/target/Layout.h"
#include "dialect/ops/Functions.h"

#include <llvm/ADT/SetVector.h>

using namespace mlir;

namespace heddle {
namespace {

/// Whether the result of `product` becomes the logits without passing through another heavy op.
bool isOutputLayer(LinearOp product) {
  llvm::SetVector<Operation *> readers(llvm::from_range, product->getUsers());
  for (size_t next = 0; next < readers.size(); next++) {
    if (isa<CandidatesOp, func::ReturnOp>(readers[next]))
      return true;
    if (!isa<HeavyOpInterface>(readers[next]))
      readers.insert_range(readers[next]->getUsers());
  }
  return false;
}

class Int4Format : public ByteFormat {
public:
  [[nodiscard]] StringRef id() const override { return "int4"; }

  [[nodiscard]] WeightFormatAttr describe(MLIRContext *context) const override {
    return WeightFormatAttr::get(context, id(), IntegerType::get(context, 4), int4_layout::group,
                                 QuantizeI4Op::block, ScaleLayout::PerBlock);
  }

  // The output layer's errors go straight into the logits, and no later layer averages them out. So
  // it stays in int8, and with it the embeddings, which are often the same table.
  [[nodiscard]] Value quantizeProduct(LinearOp op) const override {
    return isOutputLayer(op) ? int8Format().quantizeProduct(op) : ByteFormat::quantizeProduct(op);
  }
  [[nodiscard]] Value quantizeEmbedding(EmbedOp op) const override {
    return int8Format().quantizeEmbedding(op);
  }

  [[nodiscard]] ProductPlan planProduct(const Isa &isa, bool oneRow) const override {
    ProductPlan plan = int8PairsFormat().planProduct(isa, oneRow);
    if (isa.isGpu())
      return plan;
    // Where products are summed in 16-bit pairs, the instruction that widens them applies the
    // multiplier for nothing. With a dot-product instruction, a block's sum takes registers of its
    // own, which only a single row can spare.
    if (isa.byteProduct == ByteProduct::Pairs)
      plan.blockSumBits = 16;
    else if (isa.hasDotProduct() && oneRow)
      plan.blockSumBits = 32;
    plan.unpacksPanel = !oneRow || plan.blockSumBits == 0;
    return plan;
  }

private:
  [[nodiscard]] QuantizedWeight round(OpBuilder &builder, Value rotated) const override {
    auto op = QuantizeI4Op::create(builder, rotated.getLoc(), rotated);
    return {op.getValues(), op.getScales(), op.getSums()};
  }
};

} // namespace

const WeightFormat &int4Format() {
  static const Int4Format format;
  return format;
}

} // namespace heddle
