// The ops that only constants take. A trainer computes them itself, a row at a time.
#include "compiler/kernels/RowTranslator.h"
#include "compiler/kernels/Scalars.h"

using Halide::Expr;
using Halide::Func;

namespace heddle {

Expr RowTranslator::elementOf(GenerateOp op) {
  return translate(op.getRegion(), {Halide::cast<float>(row), Halide::cast<float>(column)},
                   interface);
}

Expr RowTranslator::elementOf(TransposeOp op) {
  return interface.load(op.getInput(), row, min(column, static_cast<int>(widthOf(op)) - 1));
}

Expr RowTranslator::elementOf(LinearOp op) {
  const Halide::RDom k(0, static_cast<int>(widthOf(op.getInput())), "k");
  const Expr n = min(column, static_cast<int>(widthOf(op)) - 1);
  return sum(k, at(op.getInput(), k) * interface.load(op.getWeight(), k, n));
}

void RowTranslator::defineResults(QuantizeOp op) {
  const mlir::Value x = op.getInput();
  const auto width = static_cast<int>(widthOf(x));
  // Each column finds the quartet that it is in.
  const Expr largest = reduce(Reduction::Max, width, [&](const Expr &c) {
    const Expr first = c / QuantizeOp::run * QuantizeOp::run + c % 4 / 2 * 2;
    Expr above = 0.0F, below = 0.0F;
    for (const int offset : QuantizeOp::quartet) {
      const Expr element =
          select(first + offset < width, at(x, min(first + offset, width - 1)), 0.0F);
      above += max(element, 0.0F);
      below -= min(element, 0.0F);
    }
    return strict_float(max(above, below));
  });
  const Expr scale = strict_float(max(largest, 1e-30F) / QuantizeOp::limit);
  const Func steps = keep("steps", x.getType(), strict_float(round(at(x, column) / scale)));
  define(op.getValues(), Halide::cast<int8_t>(Halide::cast<int>(steps(column, row))));
  define(op.getScales(), scale);
  if (!op.getSums().use_empty())
    define(op.getSums(),
           reduce(Reduction::Sum, widthOf(x), [&](const Expr &c) { return steps(c, row); }));
}

} // namespace heddle
