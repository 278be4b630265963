#include "compiler/kernels/Algorithms.h"
#include "compiler/kernels/Scalars.h"
#include "runtime/Program.h"

using Halide::Expr;

namespace heddle {

mlir::Operation *heavyOpOf(mlir::func::FuncOp kernel) {
  for (mlir::Operation &op : kernel.front()) {
    // A product of two constants is too rare for a schedule of its own.
    const bool ofConstants = isa<LinearOp>(op) && isConstant(op.getResultTypes().front());
    if ((op.hasTrait<Heavy>() && !ofConstants) || isa<AppendOp, PackOp>(op))
      return &op;
  }
  return nullptr;
}

Halide::Tuple undefLike(const Halide::Tuple &values) {
  std::vector<Expr> undefined;
  for (const Expr &value : values.as_vector())
    undefined.push_back(Halide::undef(value.type()));
  return Halide::Tuple(undefined);
}

Store store(Interface &interface, const Variables &vars, const Halide::Func &heavy, int width,
            int blocks) {
  mlir::Block &body = interface.function().front();
  const Halide::RDom row(0, interface.rows, "rows");
  const Expr column = vars.block * width + vars.lane;

  llvm::DenseMap<mlir::Value, Expr> values;
  const auto valueOf = [&](mlir::Value x) {
    return values.contains(x) ? values.at(x) : interface.load(x, column, row);
  };
  // A sum of integers is rounded to a float here. The bits of a bf16 are only ever copied.
  const Expr first = heavy(vars.lane, vars.block, row);
  values[body.front().getResult(0)] = first.type().is_int() ? Halide::cast<float>(first) : first;
  for (mlir::Operation &op : llvm::drop_begin(body.without_terminator())) {
    const Expr value = isa<AppendOp>(op) ? valueOf(op.getOperand(0))
                                         : elementwise(&op, valueOf, column, row, interface);
    values[op.getResult(0)] = value;
  }

  const mlir::ValueRange results = body.getTerminator()->getOperands();
  Expr destination = row;
  if (auto append = results.front().getDefiningOp<AppendOp>())
    destination = interface.within(
        append.getType(), interface.field(append.getSequences(), offsetof(heddle_row, slot), row));
  std::vector<Expr> stored;
  llvm::transform(results, std::back_inserter(stored), valueOf);

  Halide::Func output("output");
  output(vars.lane, vars.block, vars.row) = undefLike(Halide::Tuple(stored));
  output(vars.lane, vars.block, destination) = Halide::Tuple(stored);
  interface.outputInBlocks(results, output, width, blocks);
  return {output, row, width, blocks};
}

} // namespace heddle
