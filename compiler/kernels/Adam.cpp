#include "compiler/kernels/Training.h"
#include "compiler/target/Layout.h"

using Halide::Expr;
using Halide::Tuple;

namespace heddle {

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
