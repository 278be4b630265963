#include "compiler/kernels/Narrow.h"
#include "compiler/kernels/RowTranslator.h"
#include "compiler/kernels/Scalars.h"
#include "compiler/target/Layout.h"
#include "runtime/Program.h"

#include <llvm/ADT/TypeSwitch.h>

#include <numeric>

using Halide::Expr;
using Halide::Func;

namespace heddle {

/// `column + offset` where that is below `width` and not negative, and else some column that is.
/// It clamps whole runs of columns, so that a vector within a run is still one load.
static Expr displaced(const Expr &column, int offset, int width) {
  const int run = std::gcd(std::gcd(offset, width), int{blockWidth});
  return clamp(column / run + offset / run, 0, width / run - 1) * run + column % run;
}

void RowTranslator::define(mlir::Operation &op) {
  const mlir::Value result = op.getResult(0);
  const auto current = [&](mlir::Value x) { return at(x, column); };
  llvm::TypeSwitch<mlir::Operation *>(&op)
      .Case<TokensOp, PositionsOp, EmbedOp, ReduceOp, SliceOp, PadOp, ConcatOp, GenerateOp,
            TransposeOp, LinearOp>([&](auto op) { define(result, elementOf(op)); })
      .Case<MapOp, DropOp>(
          [&](auto op) { define(result, elementwise(op, current, column, row, interface)); })
      .Case([&](ZerosOp) { define(result, 0.0F); })
      .Case<CrossEntropyOp, ClipOp, QuantizeOp, NarrowOp>([&](auto op) { defineResults(op); })
      .DefaultUnreachable("not an op of a row kernel");
}

void RowTranslator::define(mlir::Value result, const Expr &element) {
  if (result.use_empty())
    return;
  const std::string name = result.getDefiningOp()->getName().stripDialect().str();
  // Narrowing goes through its input twice.
  if (widthOf(result) == 1 || !result.hasOneUse() || isa<NarrowOp>(*result.user_begin()))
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
  kernel.folds.push_back(
      fold(kind, kernel.lane, lanes, {row}, blocks,
           select(c < columns, Halide::likely(element(columns == 1 ? 0 : c)), identityOf(kind))));
  return kernel.folds.back().total(row);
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

void RowTranslator::defineResults(NarrowOp op) {
  const mlir::Value x = op.getInput();
  const auto square = [&](const Expr &c) { return at(x, c) * at(x, c); };
  const Expr scale = narrowScale(reduce(Reduction::Sum, widthOf(x), square));
  const Func inverse = keep("inverse", op.getScales().getType(), strict_float(1.0F / scale));
  define(op.getValues(), narrowed(at(x, column), inverse(0, row), op.dithers() ? column : Expr()));
  define(op.getScales(), scale);
}

RowKernel::RowKernel(Interface &interface) {
  mlir::Block &body = interface.function().front();
  RowTranslator translator(*this, interface);
  for (mlir::Operation &op : body.without_terminator())
    translator.define(op);

  // Copies, because outputs that share a loop over rows may not read each other.
  for (const mlir::Value result : body.getTerminator()->getOperands()) {
    const Expr element = translator.at(result, column);
    Func output("output");
    output(column, row) =
        isConstant(result.getType()) ? unpadded(element, column, result.getType()) : element;
    interface.output(result, output);
    outputs.push_back({output, extentOf(result.getType())});
  }
}

AppendKernel::AppendKernel(AppendOp op, Interface &interface) {
  constexpr int width = blockWidth;
  Func input("input");
  input(lane, block, row) = interface.load(op.getInput(), block * width + lane, row);
  result = store(interface, *this, input, width, static_cast<int>(pitchOf(op.getType()) / width));
}

} // namespace heddle
