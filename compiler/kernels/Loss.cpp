// The loss and the norm of its gradient, as parts of row kernels.
#include "compiler/kernels/Math.h"
#include "compiler/kernels/RowTranslator.h"
#include "runtime/Program.h"

using Halide::Expr;
using Halide::Func;

namespace heddle {

void RowTranslator::defineResults(CrossEntropyOp op) {
  const mlir::Value logits = op.getLogits();
  const auto width = static_cast<int>(widthOf(logits));
  const mlir::Type number = op.getLoss().getType();
  const Expr smoothing = interface.setting(op.getSettings(), Setting::LabelSmoothing);
  const Expr label =
      clamp(interface.field(op.getSequences(), offsetof(heddle_row, label), row), 0, width - 1);

  const auto logit = [&](const Expr &c) { return at(logits, c); };
  const Expr peak = reduce(Reduction::Max, width, logit);
  // A sum keeps alive the NaN that a maximum and the exponential's clamp would lose.
  const Expr mean = reduce(Reduction::Sum, width, logit) * (1.0F / static_cast<float>(width));
  const Func power = keep("power", logits.getType(), elementary::exp(logit(column) - peak));
  const Expr total = reduce(Reduction::Sum, width, [&](const Expr &c) { return power(c, row); });
  const Expr normalizer = keep("normalizer", number, peak + elementary::log(total))(0, row);

  define(op.getPlain(), normalizer - logit(label));
  define(op.getLoss(),
         strict_float(normalizer - (1.0F - smoothing) * logit(label) - smoothing * mean));
  const Expr everywhere = smoothing * (1.0F / static_cast<float>(width));
  define(op.getGradient(), power(column, row) * (1.0F / total) -
                               select(column == label, everywhere + 1.0F - smoothing, everywhere));
}

void RowTranslator::defineResults(ClipOp op) {
  const Expr scale = interface.setting(op.getSettings(), Setting::GradientScale);
  const Expr limit = interface.setting(op.getSettings(), Setting::ClipNorm);
  const Expr squares = reduce(Reduction::Sum, widthOf(op.getSquares()),
                              [&](const Expr &c) { return at(op.getSquares(), c); });
  const Expr norm = strict_float(scale * sqrt(squares));
  // By its bits, which fast-math cannot reason away.
  constexpr int exponent = 0x7f800000;
  const Expr finite = (Halide::reinterpret<int32_t>(norm) & exponent) != exponent;
  define(op.getNorm(), norm);
  define(op.getFactor(), strict_float(select(finite, scale * (limit / max(norm, limit)), 0.0F)));
}

} // namespace heddle
