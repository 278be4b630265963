#include "compiler/transforms/Passes.h"
#include "dialect/ops/Ops.h"

namespace heddle {
#define GEN_PASS_DEF_DISABLEDROPOUT
#include "compiler/transforms/Passes.h.inc"

namespace {

struct DisableDropout : impl::DisableDropoutBase<DisableDropout> {
  void runOnOperation() override {
    getOperation().walk([](DropoutOp op) {
      op.replaceAllUsesWith(op.getInput());
      op.erase();
    });
  }
};

} // namespace
} // namespace heddle
