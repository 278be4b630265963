#include "compiler/Layout.h"
#include "compiler/kernels/Algorithms.h"
#include "compiler/kernels/Scalars.h"
#include "runtime/Program.h"

#include <llvm/ADT/TypeSwitch.h>

using Halide::Expr;
using Halide::Func;

namespace heddle {
namespace {

int extentOf(mlir::Value value) {
  return widthOf(value) == 1 ? 1 : static_cast<int>(pitchOf(value.getType()));
}

/// Defines a Func over (column, row) for each op of a row kernel.
class Translator {
public:
  Translator(RowKernel &kernel, Interface &interface)
      : kernel(kernel), interface(interface), column(kernel.column), row(kernel.row) {}

  void define(mlir::Operation &op) {
    const mlir::Value result = op.getResult(0);
    Func func(op.getName().stripDialect().str());
    func(column, row) =
        llvm::TypeSwitch<mlir::Operation *, Expr>(&op)
            .Case<TokensOp, PositionsOp, EmbedOp, MapOp, ReduceOp, SliceOp, ConcatOp>(
                [&](auto op) { return elementOf(op); });
    funcs[result] = func;
    if (widthOf(result) == 1 || !result.hasOneUse())
      kernel.kept.push_back({func, extentOf(result)});
  }

  Expr at(mlir::Value value, const Expr &c) {
    if (!funcs.contains(value))
      return interface.load(value, c, row);
    return funcs.at(value)(widthOf(value) == 1 ? 0 : c, row);
  }

private:
  Expr elementOf(TokensOp op) {
    return interface.field(op.getSequences(), offsetof(heddle_row, token), row);
  }

  Expr elementOf(PositionsOp op) {
    return interface.field(op.getSequences(), offsetof(heddle_row, position), row);
  }

  Expr elementOf(EmbedOp op) {
    const int last = static_cast<int>(heightOf(op.getTable().getType())) - 1;
    const Expr index = clamp(at(op.getIndices(), 0), 0, last);
    return Halide::cast<float>(interface.load(op.getTable(), column, index));
  }

  Expr elementOf(MapOp op) {
    std::vector<Expr> elements;
    for (const mlir::Value input : op.getInputs())
      elements.push_back(at(input, column));
    return translate(op.getRegion(), elements, interface);
  }

  Expr elementOf(ReduceOp op) {
    const int width = static_cast<int>(widthOf(op.getInput())), lanes = blockWidth;
    const Halide::RDom blocks(0, (width + lanes - 1) / lanes, "blocks");
    const Expr c = blocks * lanes + kernel.lane;
    const Expr element = select(c < width, at(op.getInput(), c), identityOf(op.getKind()));
    kernel.folds.push_back(fold(op.getKind(), kernel.lane, lanes, {row}, blocks, element));
    return kernel.folds.back().total(row);
  }

  Expr elementOf(SliceOp op) {
    // The clamp keeps this value's padding within its input's, and folds away if it already is.
    return at(op.getInput(),
              min(column + static_cast<int>(op.getFirst()), extentOf(op.getInput()) - 1));
  }

  Expr elementOf(ConcatOp op) {
    Expr element;
    int first = 0;
    for (const mlir::Value input : op.getInputs()) {
      const int width = static_cast<int>(widthOf(input));
      const Expr part = at(input, clamp(column - first, 0, width - 1));
      element = element.defined() ? select(column < first, element, part) : part;
      first += width;
    }
    return element;
  }

  RowKernel &kernel;
  Interface &interface;
  Halide::Var column, row;
  llvm::DenseMap<mlir::Value, Func> funcs;
};

} // namespace

RowKernel::RowKernel(Interface &interface) {
  mlir::Block &body = interface.function().front();
  Translator translator(*this, interface);
  for (mlir::Operation &op : body.without_terminator())
    translator.define(op);

  // Copies, because outputs that share a loop over rows may not read each other.
  for (const mlir::Value result : body.getTerminator()->getOperands()) {
    Func output("output");
    output(column, row) = translator.at(result, column);
    interface.output(result, output);
    outputs.push_back({output, extentOf(result)});
  }
}

AppendKernel::AppendKernel(AppendOp op, Interface &interface) {
  constexpr int width = blockWidth;
  Func input("input");
  input(lane, block, row) = interface.load(op.getInput(), block * width + lane, row);
  result = store(interface, *this, input, width, static_cast<int>(pitchOf(op.getType()) / width));
}

} // namespace heddle
