#include "compiler/kernels/Products.h"
#include "compiler/kernels/Int4.h"
#include "compiler/kernels/Scalars.h"
#include "compiler/target/Layout.h"
#include "runtime/Program.h"

using Halide::Expr;

namespace heddle {

LinearKernel::LinearKernel(LinearOp op, Interface &interface, const ProductPlan &plan)
    : plan(plan), panels(interface.panels(op.getWeight())), input("input"), weight("weight"),
      sum("sum"), weightSum("weight_sum"), columns(static_cast<int>(widthOf(op.getType()))) {
  const PackedAttr packing = packingOf(op.getWeight().getType());
  const auto panel = static_cast<int>(packing.getPanel());
  group = static_cast<int>(packing.getGroup());
  steps = static_cast<int>(pitchOf(op.getWeight().getType())) / group / plan.groupsPerStep;
  k = Halide::RDom(0, plan.sumsHalves ? group / 2 : group, 0, steps, "k");

  // The input's padding meets zeros in the weights.
  weight(lane, column, block) = hasMultipliers(op.getWeight().getType())
                                    ? Int4Panels{panels}.weight(lane, column, block)
                                    : panels(lane, column, block);
  const Halide::ImageParam rows = interface.matrix(op.getInput());
  // Where rows go in bands, bounds inference overestimates the end of the last band.
  const Expr x =
      rows(column, plan.panelStaysInCache
                       ? row
                       : Halide::unsafe_promise_clamped(row, 0, rows.dim(1).extent() - 1));
  if (plan.sumsHalves)
    sumHalves(x);
  else
    sumGroups(x);
  result = store(interface, *this, sum, panel, (columns + panel - 1) / panel);
}

void LinearKernel::sumGroups(const Expr &x) {
  const Halide::Type wide = weight.type().is_float() ? Halide::Float(32) : Halide::Int(32);
  const auto w = [&](const Expr &index) { return weight(lane * group + k.x, index, block); };
  if (plan.signedInput) {
    // sum(x w) = 128 sum(w) + sum((x - 128) w), and flipping its top bit takes 128 from a byte.
    input(column, row) = Halide::reinterpret<int8_t>(x ^ 128);
    weightSum(lane, block) = 0;
    weightSum(lane, block) += Halide::cast(wide, w(k.y));
    sum(lane, block, row) = 128 * weightSum(lane, block);
  } else {
    input(column, row) = x;
    sum(lane, block, row) = Halide::cast(wide, 0);
  }
  const auto product = [&](const Expr &index) {
    return Halide::cast(wide, input(index * group + k.x, row)) * w(index);
  };
  const int groups = plan.groupsPerStep;
  Expr step = product(groups * k.y);
  for (int next = 1; next < groups; next++)
    step += product(groups * k.y + next);
  sum(lane, block, row) += step;
}

void LinearKernel::sumHalves(const Expr &x) {
  repeated = Halide::Func("repeated");
  halves = Halide::Func("halves");
  widened = Halide::Func("widened");
  widened(lane, column, block) = Halide::cast<int16_t>(weight(lane, column, block));
  input(column, row) = Halide::cast<int16_t>(x);
  repeated(lane, column, row) = input(column * group + lane % group, row);
  const Expr element = lane * (group / 2) + k.x;
  halves(lane, block, row) = 0;
  halves(lane, block, row) +=
      Halide::cast<int32_t>(repeated(element, k.y, row)) * widened(element, k.y, block);
  sum(lane, block, row) = halves(2 * lane, block, row) + halves(2 * lane + 1, block, row);
}

OuterKernel::OuterKernel(OuterOp op, Interface &interface, int runLength)
    : left("left"), right("right"), partial("partial"), run(0, runLength, "run"),
      runs(0, (interface.rows + runLength - 1) / runLength, "runs"), output("output"),
      extent(extentOf(op.getType())), height(static_cast<int>(heightOf(op.getType()))) {
  assert(HEDDLE_ROW_GRANULE % runLength == 0 && "the last run is read whole");
  const int last = static_cast<int>(pitchOf(op.getLeft().getType())) - 1;
  left(column, row) = interface.matrix(op.getLeft())(min(column, last), row);
  right(column, row) = interface.matrix(op.getRight())(column, row);
  run.where(run < interface.rows - block * runLength);
  const Expr token = block * runLength + run;
  partial(column, row, block) = 0.0F;
  partial(column, row, block) += left(row, token) * right(column, token);

  output(column, row) = Halide::undef<float>();
  output(column, row) += unpadded(partial(column, row, runs), column, op.getType());
  interface.output(op.getResult(), output);
}

} // namespace heddle
