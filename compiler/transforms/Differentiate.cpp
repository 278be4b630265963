#include "compiler/transforms/Passes.h"
#include "dialect/gradients/Backward.h"
#include "dialect/ops/Functions.h"

namespace heddle {
#define GEN_PASS_DEF_DIFFERENTIATE
#include "compiler/transforms/Passes.h.inc"

namespace {

struct Differentiate : impl::DifferentiateBase<Differentiate> {
  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    registerGradientRules(registry);
  }

  void runOnOperation() override {
    auto function = findFunction(getOperation(), Role::Gradient);
    if (!function || !llvm::hasSingleElement(function.getOps<CrossEntropyOp>())) {
      getOperation().emitError("expected a @gradient with one heddle.cross_entropy");
      return signalPassFailure();
    }
    if (failed(Backward::build(*function.getOps<CrossEntropyOp>().begin())))
      signalPassFailure();
  }
};

} // namespace
} // namespace heddle
