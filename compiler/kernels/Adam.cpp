#include "compiler/Layout.h"
#include "compiler/kernels/Training.h"

using Halide::Expr;
using Halide::Tuple;

namespace heddle {

AdamKernel::AdamKernel(AdamOp op, Interface &interface)
    : output("output"), extent(extentOf(op.getValues().getType())) {
  output(column, row) = Tuple(std::vector(op.getNumResults(), Halide::undef<float>()));
  const Tuple old = output(column, row);
  const auto get = [&](Setting which) { return interface.setting(op.getSettings(), which); };
  const Expr factor = interface.load(op.getFactor(), 0, 0);
  const Expr decay = op.getValues().getType().getRank() == 1 ? 0.0F : get(Setting::WeightDecay);

  const Expr g = factor * old[1];
  const Expr first = get(Setting::Beta1) * old[2] + (1.0F - get(Setting::Beta1)) * g;
  const Expr second = get(Setting::Beta2) * old[3] + (1.0F - get(Setting::Beta2)) * g * g;
  const Expr step = get(Setting::Correction1) * first /
                    (sqrt(get(Setting::Correction2) * second) + get(Setting::Epsilon));
  Tuple next = {old[0] - get(Setting::LearningRate) * (step + decay * old[0]), 0.0F, first, second};

  const Expr changes = factor != 0.0F && column < static_cast<int>(widthOf(op.getValues()));
  for (size_t i = 0; i < next.size(); i++)
    next[i] = strict_float(select(changes, next[i], old[i]));
  output(column, row) = next;
  interface.output(op.getResults(), output);
}

} // namespace heddle
