#include "compiler/kernels/Training.h"
#include "compiler/target/Layout.h"

using Halide::Expr;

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

} // namespace heddle
