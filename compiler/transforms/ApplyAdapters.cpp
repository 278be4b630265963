#include "compiler/transforms/Passes.h"
#include "dialect/ir/LowRankUpdate.h"
#include "dialect/ops/Functions.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace heddle {
#define GEN_PASS_DEF_APPLYADAPTERS
#include "compiler/transforms/Passes.h.inc"

namespace {

Value scaled(ImplicitLocOpBuilder &b, Value matrix, FloatAttr scale) {
  return MapOp::create(b, matrix, [&](OpBuilder &inside, ValueRange x) -> Value {
    return arith::MulFOp::create(inside, b.getLoc(), x[0],
                                 arith::ConstantOp::create(inside, b.getLoc(), scale));
  });
}

Value added(ImplicitLocOpBuilder &b, Value left, Value right) {
  return MapOp::create(b, ValueRange{left, right}, [&](OpBuilder &inside, ValueRange x) -> Value {
    return arith::AddFOp::create(inside, b.getLoc(), x[0], x[1]);
  });
}

/// Training keeps the update apart from the weight, which is then prepared once for the whole run
/// and needs no gradient. The scale goes on the narrowest value.
void addBranch(LinearOp product, ParameterOp down, ParameterOp up, FloatAttr scale) {
  ImplicitLocOpBuilder b(product.getLoc(), product);
  const auto times = [&](Value x, ParameterOp factor) -> Value {
    return LinearOp::create(b, x,
                            StateOp::create(b, factor.getType(), State::Values, factor.getName()));
  };
  const Value change = times(scaled(b, times(product.getInput(), down), scale), up);
  b.setInsertionPointAfter(product);
  const Value sum = added(b, product, change);
  product.getResult().replaceAllUsesExcept(sum, sum.getDefiningOp());
}

/// The decoder multiplies by the merged weight, as a translator built from the adapter will.
void mergeIntoWeight(LinearOp product, ParameterOp down, ParameterOp up, FloatAttr scale) {
  ImplicitLocOpBuilder b(product.getLoc(), product);
  const Value change = LinearOp::create(b, up, TransposeOp::create(b, down));
  product.getWeightMutable().assign(added(b, product.getWeight(), scaled(b, change, scale)));
}

struct ApplyAdapters : impl::ApplyAdaptersBase<ApplyAdapters> {
  void runOnOperation() override {
    func::FuncOp forward = findForward(getOperation());
    if (!forward)
      return signalPassFailure();
    DenseMap<StringAttr, ParameterOp> parameters;
    for (ParameterOp parameter : forward.getOps<ParameterOp>())
      parameters[parameter.getNameAttr()] = parameter;

    getOperation().walk([&](LinearOp product) {
      const std::optional<LowRankUpdate> update = LowRankUpdate::takeFrom(product);
      if (!update)
        return;
      const ParameterOp down = parameters.lookup(update->down), up = parameters.lookup(update->up);
      if (!down || !up || !update->scale) {
        product.emitOpError("needs an adapter with a scale and two parameters of @forward");
        return signalPassFailure();
      }
      (isInTraining(product) ? addBranch : mergeIntoWeight)(product, down, up, update->scale);
    });
  }
};

} // namespace
} // namespace heddle
