#include "compiler/kernels/Algorithms.h"

namespace heddle {

LinearKernel::LinearKernel(LinearOp op, Interface &interface)
    : input("input"), weight(interface.panels(op.getWeight())), sum("sum") {
  const PackedAttr packing = packingOf(op.getWeight().getType());
  const auto panel = static_cast<int>(packing.getPanel());
  group = static_cast<int>(packing.getGroup());
  groups = static_cast<int>(llvm::divideCeilSigned(widthOf(op.getInput()), group));
  k = Halide::RDom(0, group, 0, groups, "k");

  // The input's padding meets zeros in the weights.
  const Halide::Type wide = weight.type().is_float() ? Halide::Float(32) : Halide::Int(32);
  input(column, row) = interface.load(op.getInput(), column, min(row, interface.rows - 1));
  sum(lane, block, row) = Halide::cast(wide, 0);
  sum(lane, block, row) +=
      Halide::cast(wide, input(k.y * group + k.x, row)) * weight(lane * group + k.x, k.y, block);

  const auto panels = static_cast<int>(llvm::divideCeilSigned(widthOf(op.getType()), panel));
  result = store(interface, *this, sum, panel, panels);
}

} // namespace heddle
