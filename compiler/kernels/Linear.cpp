#include "compiler/kernels/Algorithms.h"

namespace heddle {

LinearKernel::LinearKernel(LinearOp op, Interface &interface)
    : input("input"), weight("weight"), sum("sum"),
      columns(static_cast<int>(widthOf(op.getType()))) {
  const PackedAttr packing = packingOf(op.getWeight().getType());
  const auto panel = static_cast<int>(packing.getPanel());
  group = static_cast<int>(packing.getGroup());
  groups = static_cast<int>(llvm::divideCeilSigned(widthOf(op.getInput()), group));
  k = Halide::RDom(0, group, 0, groups, "k");

  // The input's padding meets zeros in the weights.
  weight(lane, column, block) = interface.panels(op.getWeight())(lane, column, block);
  const Halide::Type wide = weight.type().is_float() ? Halide::Float(32) : Halide::Int(32);
  input(column, row) = interface.load(op.getInput(), column, row);
  sum(lane, block, row) = Halide::cast(wide, 0);
  sum(lane, block, row) +=
      Halide::cast(wide, input(k.y * group + k.x, row)) * weight(lane * group + k.x, k.y, block);

  result = store(interface, *this, sum, panel, (columns + panel - 1) / panel);
}

} // namespace heddle
