// Weights of four bits. A row has a scale, and each block of 32 a small multiplier of its own, so
// that a weight is still a signed byte, and all but the packing is as in int8.
#include "compiler/target/ByteFormat.h"
#include "compiler/target/Layout.h"
#include "dialect/ops/Functions.h"

#include <llvm/ADT/SetVector.h>

using namespace mlir;

namespace heddle {
namespace {

/// Whether any use of the result of `product`, before it has passed through another heavy op, is
/// `wanted`.
bool reaches(LinearOp product, function_ref<bool(OpOperand &)> wanted) {
  llvm::SetVector<Value> values;
  values.insert(product);
  for (size_t next = 0; next < values.size(); next++) {
    for (OpOperand &use : values[next].getUses()) {
      if (wanted(use))
        return true;
      if (!isa<HeavyOpInterface>(use.getOwner()))
        values.insert_range(use.getOwner()->getResults());
    }
  }
  return false;
}

bool isLogits(OpOperand &use) { return isa<CandidatesOp, func::ReturnOp>(use.getOwner()); }

std::optional<uint64_t> cacheIndexOf(Value value) {
  if (auto append = value.getDefiningOp<AppendOp>())
    return cacheIndexOf(append.getCache());
  auto cache = value.getDefiningOp<CacheOp>();
  return cache ? std::optional(cache.getIndex()) : std::nullopt;
}

/// Whether `use` is attention's values, or fills a cache of them that another function may read.
bool isValues(OpOperand &use) {
  if (auto attention = dyn_cast<AttentionOp>(use.getOwner()))
    return &use == &attention.getValueMutable();
  auto append = dyn_cast<AppendOp>(use.getOwner());
  const auto readsThatCache = [&](AttentionOp attention) {
    return cacheIndexOf(attention.getValue()) == cacheIndexOf(append) ? WalkResult::interrupt()
                                                                      : WalkResult::advance();
  };
  return append && append->getParentOfType<ModuleOp>().walk(readsThatCache).wasInterrupted();
}

/// The output layer's errors go straight into the logits, where no later layer averages them out.
/// Values that several heads share have few weights, yet cause a third of int4's damage.
bool needsEightBits(LinearOp product) {
  return reaches(product, isLogits) ||
         (widthOf(product) < widthOf(product.getInput()) && reaches(product, isValues));
}

class Int4Format : public ByteFormat {
public:
  [[nodiscard]] StringRef id() const override { return "int4"; }

  [[nodiscard]] WeightFormatAttr describe(MLIRContext *context) const override {
    return WeightFormatAttr::get(context, id(), IntegerType::get(context, 4), int4_layout::group,
                                 QuantizeI4Op::block, ScaleLayout::PerBlock);
  }

  [[nodiscard]] Value quantizeProduct(LinearOp op) const override {
    return needsEightBits(op) ? int8Format().quantizeProduct(op) : ByteFormat::quantizeProduct(op);
  }

  // The table is often the output layer's too.
  [[nodiscard]] Value quantizeEmbedding(EmbedOp op) const override {
    return int8Format().quantizeEmbedding(op);
  }

  [[nodiscard]] ProductPlan planProduct(const Isa &isa, bool oneRow) const override {
    ProductPlan plan = int8PairsFormat().planProduct(isa, oneRow);
    if (isa.isGpu())
      return plan;
    // The relaxed dot product may saturate a pair of products, which only int8's scales rule out.
    if (isa.isWasm())
      return {.sumsHalves = true, .panelStaysInCache = true, .unpacksPanel = true};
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
