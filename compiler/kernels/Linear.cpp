#include "compiler/kernels/Algorithms.h"
#include "compiler/target/Layout.h"

namespace heddle {

LinearKernel::LinearKernel(LinearOp op, Interface &interface, Bytes bytes)
    : panels(interface.panels(op.getWeight())), input("input"), weight("weight"), sum("sum"),
      weightSum("weight_sum"), columns(static_cast<int>(widthOf(op.getType()))) {
  const PackedAttr packing = packingOf(op.getWeight().getType());
  const auto panel = static_cast<int>(packing.getPanel());
  group = static_cast<int>(packing.getGroup());
  const int groupsInStep = group == 4 && bytes == Bytes::TwoGroups ? 2 : 1;
  steps = static_cast<int>(pitchOf(op.getWeight().getType())) / group / groupsInStep;
  k = Halide::RDom(0, group, 0, steps, "k");

  // The input's padding meets zeros in the weights.
  weight(lane, column, block) = panels(lane, column, block);
  const Halide::Type wide = weight.type().is_float() ? Halide::Float(32) : Halide::Int(32);
  const Halide::ImageParam rows = interface.matrix(op.getInput());
  // All but bytes may be summed a band of tiles at a time, whose end bounds inference
  // overestimates.
  const Halide::Expr x = rows(
      column, group < 4 ? Halide::unsafe_promise_clamped(row, 0, rows.dim(1).extent() - 1) : row);
  const auto w = [&](const Halide::Expr &index) {
    return weight(lane * group + k.x, index, block);
  };
  if (group == 4 && bytes == Bytes::Signed) {
    // sum(x w) = 128 sum(w) + sum((x - 128) w), and flipping its top bit takes 128 from a byte.
    input(column, row) = Halide::reinterpret<int8_t>(x ^ 128);
    weightSum(lane, block) = 0;
    weightSum(lane, block) += Halide::cast(wide, w(k.y));
    sum(lane, block, row) = 128 * weightSum(lane, block);
  } else {
    input(column, row) = x;
    sum(lane, block, row) = Halide::cast(wide, 0);
  }
  const auto product = [&](const Halide::Expr &index) {
    return Halide::cast(wide, input(index * group + k.x, row)) * w(index);
  };
  sum(lane, block, row) +=
      groupsInStep == 1 ? product(k.y) : product(2 * k.y) + product(2 * k.y + 1);

  result = store(interface, *this, sum, panel, (columns + panel - 1) / panel);
}

} // namespace heddle
