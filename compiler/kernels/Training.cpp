#include "compiler/kernels/Training.h"
#include "compiler/kernels/Scalars.h"
#include "compiler/target/Layout.h"

using Halide::Expr;
using Halide::RDom;
using Halide::Tuple;

namespace heddle {

PackKernel::PackKernel(PackOp op, Interface &interface) : output("output") {
  const PackedAttr packing = packingOf(op.getType());
  const auto panel = static_cast<int>(packing.getPanel());
  const auto group = static_cast<int>(packing.getGroup());
  const auto height = static_cast<int>(heightOf(op.getType()));
  const auto width = static_cast<int>(widthOf(op.getType()));
  lanes = panel * group;
  groups = static_cast<int>(pitchOf(op.getType())) / group;

  auto transpose = op.getInput().getDefiningOp<TransposeOp>();
  readsRuns = transpose && group == 1;
  const Expr n = block * panel + lane / group, k = column * group + lane % group;
  const Expr element = transpose ? interface.load(transpose.getInput(), n, min(k, width - 1))
                                 : interface.load(op.getInput(), k, min(n, height - 1));
  output(lane, column, block) =
      select(n < height && k < width, element, Halide::cast(element.type(), 0));
  interface.outputPanels(op.getResult(), output);
}

AccumulateKernel::AccumulateKernel(AccumulateOp op, Interface &interface, const Summing &summing)
    : partial("partial"), output("output"), extent(extentOf(op.getType())) {
  const auto element = [&](const Expr &r) {
    const auto load = [&](mlir::Value x) { return interface.load(x, column, r); };
    mlir::Operation *prologue = op.getInput().getDefiningOp();
    return prologue != nullptr ? elementwise(prologue, load, column, r, interface)
                               : load(op.getInput());
  };

  output(column, row) = Halide::undef<float>();
  if (haveSameRows(op.getInput().getType(), op.getType())) {
    output(column, row) += unpadded(element(row), column, op.getType());
  } else {
    const int count = std::clamp(summing.partialSums / extent, 1, summing.runs);
    const Expr rows = interface.rowsOf(op.getInput().getType()),
               length = (rows + count - 1) / count;
    run = RDom(0, length, "run");
    run.where(run < rows - block * length);
    runs = RDom(0, count, "runs");
    partial(column, block) = 0.0F;
    partial(column, block) += element(min(block * length + run, rows - 1));
    output(column, row) += unpadded(partial(column, runs), column, op.getType());
  }
  interface.output(op.getResult(), output);
}

/// Each of `count` sources, for the owner of its `place`.
static RDom byOwner(const Expr &count, const Halide::Func &place, int owners) {
  RDom source(0, count, 0, owners, "source");
  source.where(place(source.x) % owners == source.y);
  return source;
}

ScatterKernel::ScatterKernel(ScatterRowsOp op, Interface &interface, const Summing &summing)
    : extent(extentOf(op.getType())) {
  const int last = static_cast<int>(heightOf(op.getType())) - 1;
  place(row) = clamp(interface.load(op.getIndices(), 0, row), 0, last);
  source = byOwner(interface.rows, place, summing.owners);
  output(column, row) = Halide::undef<float>();
  const Expr c = extent == 1 ? Expr(0) : column;
  output(c, place(source.x)) +=
      unpadded(interface.load(op.getInput(), c, source.x), c, op.getType());
  interface.output(op.getResult(), output);
}

ScatterKernel::ScatterKernel(ScatterOp op, Interface &interface, const Summing &summing) {
  const auto width = static_cast<int>(widthOf(op.getType()));
  const auto across = static_cast<int>(widthOf(op.getInput()));
  const auto at = [&](mlir::Value x, const Expr &index) {
    return interface.matrix(x)(index % across, index / across);
  };
  place(row) = indexInto(heightOf(op.getType()), at(op.getRows(), row)) * width +
               indexInto(width, at(op.getColumns(), row));
  source = byOwner(across * interface.rowsOf(op.getInput().getType()), place, summing.owners);
  output(column, row) = Halide::undef<float>();
  output(place(source.x) % width, place(source.x) / width) += at(op.getInput(), source.x);
  interface.output(op.getResult(), output);
}

AdamKernel::AdamKernel(AdamOp op, Interface &interface)
    : output("output"), extent(extentOf(op.getValues().getType())) {
  const Expr same = Halide::undef<float>();
  output(column, row) = {same, same, same, same};
  const Tuple state = output(column, row);
  const Expr &values = state[0], &gradients = state[1], &first = state[2], &second = state[3];

  const auto get = [&](Setting which) { return interface.setting(op.getSettings(), which); };
  const Expr factor = interface.load(op.getFactor(), 0, 0);
  const Expr changes = factor != 0.0F && column < static_cast<int>(widthOf(op.getValues()));
  const auto change = [&](const Expr &old, const Expr &next) {
    return strict_float(select(changes, next, old));
  };

  // Two updates, so that no element of a tuple reads what another writes: Halide 21 stores each
  // before it computes the next.
  const Expr g = factor * gradients, beta1 = get(Setting::Beta1), beta2 = get(Setting::Beta2);
  output(column, row) = {same, same, change(first, beta1 * first + (1.0F - beta1) * g),
                         change(second, beta2 * second + (1.0F - beta2) * g * g)};

  const Expr decay = op.getValues().getType().getRank() == 1 ? 0.0F : get(Setting::WeightDecay);
  const Expr size =
      sqrt(interface.load(op.getSquares(), 0, row) / static_cast<float>(widthOf(op.getValues())));
  const Expr step = clamp(size, get(Setting::LeastScale), 1.0F) * get(Setting::Correction1) *
                    first / (sqrt(get(Setting::Correction2) * second) + get(Setting::Epsilon));
  output(column,
         row) = {change(values, values - get(Setting::LearningRate) * (step + decay * values)),
                 change(gradients, 0.0F), same, same};
  interface.output(op.getResults(), output);
}

} // namespace heddle
