#include "compiler/target/WeightFormat.h"
#include "compiler/transforms/ExactWeights.h"
#include "compiler/transforms/Passes.h"
#include "dialect/ops/Functions.h"

#include <mlir/IR/PatternMatch.h>

using namespace mlir;

namespace heddle {
#define GEN_PASS_DEF_QUANTIZE
#include "compiler/transforms/Passes.h.inc"

namespace {

struct Quantize : impl::QuantizeBase<Quantize> {
  using Base::Base;

  void runOnOperation() override {
    const std::string own = ModelInfo::read(getOperation()).weightFormat;
    const std::string id = own.empty() ? formatId.getValue() : own;
    const WeightFormat *format = findFormat(id);
    if (format == nullptr) {
      getOperation().emitError("there is no weight format '") << id << "'";
      return signalPassFailure();
    }
    ExactWeights exact(getOperation());
    getOperation().walk([&](Operation *op) {
      const Value weight = quantizableWeightOf(op);
      if (!weight || isInTraining(op) || exact.contains(weight))
        return;
      auto linear = dyn_cast<LinearOp>(op);
      const Value result =
          linear ? format->quantizeProduct(linear) : format->quantizeEmbedding(cast<EmbedOp>(op));
      if (result != op->getResult(0))
        IRRewriter(op).replaceOp(op, result);
    });
    if (failed(exact.verifyAllUsed()))
      signalPassFailure();
  }
};

} // namespace
} // namespace heddle
