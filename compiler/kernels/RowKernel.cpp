#include "compiler/kernels/RowKernel.h"
#include "compiler/kernels/Int16.h"
#include "compiler/kernels/Math.h"
#include "compiler/kernels/Scalars.h"
#include "compiler/lowering/Rounding.h"
#include "compiler/target/Layout.h"
#include "runtime/Program.h"

#include <llvm/ADT/TypeSwitch.h>
#include <numeric>

using Halide::Expr;
using Halide::Func;

namespace heddle {

namespace {

/// Defines a Func over (column, row) for each result of each op of a row kernel.
class RowTranslator {
public:
  RowTranslator(RowKernel &kernel, Interface &interface)
      : kernel(kernel), interface(interface), column(kernel.column), row(kernel.row) {}

  void define(mlir::Operation &op);
  /// Column `c` of the current row of `value`, which is an operand or has been defined.
  Halide::Expr at(mlir::Value value, const Halide::Expr &c);

private:
  /// A function of the column, in the current row.
  using Element = llvm::function_ref<Halide::Expr(const Halide::Expr &)>;

  void define(mlir::Value result, const Halide::Expr &element);
  /// Computes `element` once for each of the columns of `shape`.
  Halide::Func keep(const std::string &name, mlir::Type shape, const Halide::Expr &element);
  Halide::Expr reduce(Reduction kind, int64_t width, Element element);

  Halide::Expr elementOf(TokensOp op);
  Halide::Expr elementOf(PositionsOp op);
  Halide::Expr elementOf(EmbedOp op);
  Halide::Expr elementOf(ReduceOp op);
  Halide::Expr elementOf(ReduceGroupsOp op);
  Halide::Expr elementOf(SliceOp op);
  Halide::Expr elementOf(PadOp op);
  Halide::Expr elementOf(ConcatOp op);
  void defineResults(RotateOp op);
  void defineResults(QuantizeI16Op op);

  // The ops that only constants take. A trainer computes them itself, a row at a time.
  Halide::Expr elementOf(GenerateOp op);
  Halide::Expr elementOf(TransposeOp op);
  Halide::Expr elementOf(LinearOp op);
  void defineResults(QuantizeOp op);

  // The loss, and the norm of its gradient.
  void defineResults(CrossEntropyOp op);
  void defineResults(ClipOp op);

  RowKernel &kernel;
  Interface &interface;
  Halide::Var column, row;
  llvm::DenseMap<mlir::Value, Halide::Func> funcs;
};

/// `column + offset` where that is below `width` and not negative, and else some column that is.
/// It clamps whole runs of columns, so that a vector within a run is still one load.
Expr displaced(const Expr &column, int offset, int width) {
  const int run = std::gcd(std::gcd(offset, width), int{blockWidth});
  return clamp(column / run + offset / run, 0, width / run - 1) * run + column % run;
}

void RowTranslator::define(mlir::Operation &op) {
  const mlir::Value result = op.getResult(0);
  const auto current = [&](mlir::Value x) { return at(x, column); };
  llvm::TypeSwitch<mlir::Operation *>(&op)
      .Case<TokensOp, PositionsOp, EmbedOp, ReduceOp, ReduceGroupsOp, SliceOp, PadOp, ConcatOp,
            GenerateOp, TransposeOp, LinearOp>([&](auto op) { define(result, elementOf(op)); })
      .Case<MapOp, DropOp>(
          [&](auto op) { define(result, elementwise(op, current, column, row, interface)); })
      .Case([&](ZerosOp) { define(result, 0.0F); })
      .Case<CrossEntropyOp, ClipOp, RotateOp, QuantizeOp, QuantizeI16Op>(
          [&](auto op) { defineResults(op); })
      .DefaultUnreachable("not an op of a row kernel");
}

void RowTranslator::define(mlir::Value result, const Expr &element) {
  if (result.use_empty())
    return;
  const std::string name = result.getDefiningOp()->getName().stripDialect().str();
  // A value is kept if it is read more than once, and quantize_i16 reads its input twice.
  if (widthOf(result) == 1 || !result.hasOneUse() || isa<QuantizeI16Op>(*result.user_begin()))
    funcs[result] = keep(name, result.getType(), element);
  else
    (funcs[result] = Func(name))(column, row) = element;
}

Func RowTranslator::keep(const std::string &name, mlir::Type shape, const Expr &element) {
  Func func(name);
  func(column, row) = element;
  kernel.kept.push_back({func, extentOf(shape)});
  return func;
}

Expr RowTranslator::at(mlir::Value value, const Expr &c) {
  if (!funcs.contains(value))
    return interface.load(value, c, row);
  return funcs.at(value)(widthOf(value) == 1 ? 0 : c, row);
}

Expr RowTranslator::reduce(Reduction kind, int64_t width, Element element) {
  const int columns = static_cast<int>(width), lanes = blockWidth;
  const Halide::RDom blocks(0, (columns + lanes - 1) / lanes, "blocks");
  const Expr c = blocks * lanes + kernel.lane;
  kernel.reductions.push_back(reduceRow(
      kind, kernel.lane, lanes, {row}, blocks,
      select(c < columns, Halide::likely(element(columns == 1 ? 0 : c)), identityOf(kind))));
  return kernel.reductions.back().total(row);
}

Expr RowTranslator::elementOf(TokensOp op) {
  return interface.field(op.getSequences(), offsetof(heddle_row, token), row);
}

Expr RowTranslator::elementOf(PositionsOp op) {
  return interface.field(op.getSequences(), offsetof(heddle_row, position), row);
}

Expr RowTranslator::elementOf(EmbedOp op) {
  const int last = static_cast<int>(heightOf(op.getTable().getType())) - 1;
  const Expr index = clamp(at(op.getIndices(), 0), 0, last);
  return Halide::cast<float>(interface.load(op.getTable(), column, index));
}

Expr RowTranslator::elementOf(ReduceOp op) {
  return reduce(op.getKind(), widthOf(op.getInput()),
                [&](const Expr &c) { return at(op.getInput(), c); });
}

// Each group is first reduced to one vector of parts, and then those to a number.
Expr RowTranslator::elementOf(ReduceGroupsOp op) {
  constexpr int widestVector = 16;
  const auto group = static_cast<int>(op.getGroup());
  const int groups = static_cast<int>(widthOf(op)) / group, parts = std::gcd(group, widestVector);
  const auto keepReductions = [&](int columns, int terms, Element term) {
    const Halide::RDom index(0, terms, "term");
    Func running("running"), result(stringifyReduction(op.getKind()).str());
    running(column, row) = identityOf(op.getKind());
    running(column, row) = combine(op.getKind(), running(column, row), term(index));
    result(column, row) = running(column, row);
    kernel.kept.push_back({result, static_cast<int>(llvm::alignTo(columns, widestVector))});
    return result;
  };
  const auto groupOf = [&](int width) { return min(column / width, groups - 1); };
  const Func partial = keepReductions(groups * parts, group / parts, [&](const Expr &step) {
    return at(op.getInput(), groupOf(parts) * group + step * parts + column % parts);
  });
  const Func total = keepReductions(groups, parts, [&](const Expr &part) -> Expr {
    return partial(groupOf(1) * parts + part, row);
  });
  return total(groupOf(group), row);
}

Expr RowTranslator::elementOf(SliceOp op) {
  // This value's padding must lie within its input's.
  const int first = static_cast<int>(op.getFirst()), extent = extentOf(op.getInput().getType());
  return at(op.getInput(), first + extentOf(op.getType()) <= extent
                               ? column + first
                               : displaced(column, first, extent));
}

Expr RowTranslator::elementOf(PadOp op) {
  const int first = static_cast<int>(op.getFirst());
  const int width = static_cast<int>(widthOf(op.getInput()));
  return select(column >= first && column < first + width,
                at(op.getInput(), displaced(column, -first, width)), 0.0F);
}

Expr RowTranslator::elementOf(ConcatOp op) {
  Expr element;
  int first = 0;
  for (const mlir::Value input : op.getInputs()) {
    const int width = static_cast<int>(widthOf(input));
    const Expr part = at(input, displaced(column, -first, width));
    element = element.defined() ? select(column < first, element, part) : part;
    first += width;
  }
  return element;
}

// The fast Walsh-Hadamard transform. A step replaces two columns with their sum and difference.
void RowTranslator::defineResults(RotateOp op) {
  RowKernel::Rotation &rotation = kernel.rotations.emplace_back();
  const auto addStep = [&](const Expr &element) {
    rotation.steps.emplace_back("butterfly")(column, row) = element;
  };
  const Expr lane = column % RotateOp::block;
  const auto withSign = [&](const Expr &x, float magnitude) {
    return strict_float(x * select(RotateOp::isNegated(lane) != 0, -magnitude, magnitude));
  };
  const Expr x =
      select(column < static_cast<int>(widthOf(op.getInput())), at(op.getInput(), column), 0.0F);
  addStep(withSign(x, RotateOp::scale));
  for (int stride = 1; stride < RotateOp::block; stride *= 2) {
    const Func last = rotation.steps.back();
    // This is lane ^ stride, in the one form that Halide both bounds and turns into a shuffle.
    const Expr partner = ((lane - RotateOp::block) ^ stride) % RotateOp::block;
    addStep(multiplyAdd(last(column, row), select(lane < partner, 1.0F, -1.0F),
                        last(column / RotateOp::block * RotateOp::block + partner, row)));
  }
  rotation.result = {Func("rotate"), extentOf(op.getType())};
  rotation.result.func(column, row) = withSign(rotation.steps.back()(column, row), 1);
  funcs[op] = rotation.result.func;
}

void RowTranslator::defineResults(QuantizeI16Op op) {
  const mlir::Value x = op.getInput();
  const auto square = [&](const Expr &c) { return at(x, c) * at(x, c); };
  const Expr scale = int16Scale(reduce(Reduction::Sum, widthOf(x), square));
  const Func inverse = keep("inverse", op.getScales().getType(), strict_float(1.0F / scale));
  define(op.getValues(), toInt16(at(x, column), inverse(0, row), op.dithers() ? column : Expr()));
  define(op.getScales(), scale);
}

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
  const Expr largest = reduce(Reduction::Max, width, [&](const Expr &c) {
    const Expr first = op.firstTerm(c);
    Expr above = 0.0F, below = 0.0F;
    for (const int offset : op.terms()) {
      const Expr element =
          select(first + offset < width, at(x, min(first + offset, width - 1)), 0.0F);
      above += max(element, 0.0F);
      below -= min(element, 0.0F);
    }
    return strict_float(max(above, below));
  });
  const Expr scale = strict_float(max(largest, 1e-30F) / op.limit());
  const Func steps = keep("steps", x.getType(), strict_float(round(at(x, column) / scale)));
  define(op.getValues(), Halide::cast<int8_t>(Halide::cast<int>(steps(column, row))));
  define(op.getScales(), scale);
  if (!op.getSums().use_empty())
    define(op.getSums(),
           reduce(Reduction::Sum, widthOf(x), [&](const Expr &c) { return steps(c, row); }));
}

void RowTranslator::defineResults(CrossEntropyOp op) {
  const mlir::Value logits = op.getLogits();
  const auto width = static_cast<int>(widthOf(logits));
  const mlir::Type number = op.getLoss().getType();
  const Expr smoothing = interface.setting(op.getSettings(), Setting::LabelSmoothing);
  const Expr given = interface.field(op.getSequences(), offsetof(heddle_row, label), row);
  const Expr label = clamp(given, 0, width - 1);
  const auto ifLabelled = [&](const Expr &x) { return select(given < 0, 0.0F, x); };

  const auto logit = [&](const Expr &c) { return at(logits, c); };
  const Expr peak = reduce(Reduction::Max, width, logit);
  // The maximum and the exponential's clamp would hide a NaN, but this sum passes it on to the
  // loss.
  const Expr mean = reduce(Reduction::Sum, width, logit) * (1.0F / static_cast<float>(width));
  const Func power = keep("power", logits.getType(), elementary::exp(logit(column) - peak));
  const Expr total = reduce(Reduction::Sum, width, [&](const Expr &c) { return power(c, row); });
  const Expr normalizer = keep("normalizer", number, peak + elementary::log(total))(0, row);

  define(op.getPlain(), ifLabelled(normalizer - logit(label)));
  define(op.getLoss(), ifLabelled(strict_float(normalizer - (1.0F - smoothing) * logit(label) -
                                               smoothing * mean)));
  const Expr everywhere = smoothing * (1.0F / static_cast<float>(width));
  define(op.getGradient(),
         ifLabelled(power(column, row) * (1.0F / total) -
                    select(column == label, everywhere + 1.0F - smoothing, everywhere)));
}

void RowTranslator::defineResults(ClipOp op) {
  const Expr scale = interface.setting(op.getSettings(), Setting::GradientScale);
  const Expr limit = interface.setting(op.getSettings(), Setting::ClipNorm);
  const Expr squares = reduce(Reduction::Sum, widthOf(op.getSquares()),
                              [&](const Expr &c) { return at(op.getSquares(), c); });
  const Expr norm = strict_float(scale * sqrt(squares));
  // This tests the bits, because fast-math assumes that every float is finite.
  constexpr int exponent = 0x7f800000;
  const Expr finite = (Halide::reinterpret<int32_t>(norm) & exponent) != exponent;
  define(op.getNorm(), norm);
  define(op.getFactor(), strict_float(select(finite, scale * (limit / max(norm, limit)), 0.0F)));
}

} // namespace

RowKernel::RowKernel(Interface &interface) {
  mlir::Block &body = interface.function().front();
  RowTranslator translator(*this, interface);
  for (mlir::Operation &op : body.without_terminator())
    translator.define(op);

  // Each output is a copy, because outputs that share a loop over rows may not read each other.
  for (const mlir::Value result : body.getTerminator()->getOperands()) {
    const Expr element = translator.at(result, column);
    Func output("output");
    output(column, row) =
        isConstant(result.getType()) ? unpadded(element, column, result.getType()) : element;
    interface.output(result, output);
    outputs.push_back({output, extentOf(result.getType())});
  }
}

} // namespace heddle
