#include "compiler/target/WeightFormat.h"
#include "compiler/transforms/Passes.h"
#include "dialect/ops/Functions.h"
#include "dialect/ops/Ops.h"

using namespace mlir;

namespace heddle {
#define GEN_PASS_DEF_PACKWEIGHTS
#include "compiler/transforms/Passes.h.inc"

namespace {

bool multipliesActivations(Operation *op) {
  return isa<LinearOp>(op) && isActivation(op->getResultTypes().front());
}

/// Training embeds from the parameter itself, whose rows are quicker to read than packed ones.
bool embedsPacked(Operation *op) { return isa<EmbedOp>(op) && !isInTraining(op); }

void packFloats(Value weight) {
  const Value packed = f32Format().pack(weight);
  weight.replaceUsesWithIf(packed, [](OpOperand &use) {
    return multipliesActivations(use.getOwner()) || embedsPacked(use.getOwner());
  });
}

struct PackWeights : impl::PackWeightsBase<PackWeights> {
  void runOnOperation() override {
    // A table that one function multiplies by may be only embedded in another. Packing the tokens'
    // tables everywhere lets the functions share one copy.
    getOperation().walk([](Operation *op) {
      auto embed = dyn_cast<EmbedOp>(op);
      const bool embedsTokens = embedsPacked(op) && embed.getIndices().getDefiningOp<TokensOp>() &&
                                widthOf(embed.getTable()) > 1;
      if (!embedsTokens && !multipliesActivations(op))
        return;
      const auto matrix = embed ? embed.getTable() : cast<LinearOp>(op).getWeight();
      if (!packingOf(matrix.getType()) && matrix.getType().getElementType().isF32())
        packFloats(matrix);
    });
  }
};

} // namespace
} // namespace heddle
