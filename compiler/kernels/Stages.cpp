#include "compiler/kernels/Stages.h"
#include "compiler/kernels/Scalars.h"
#include "runtime/Program.h"

using Halide::Expr;

namespace heddle {

mlir::Operation *heavyOpOf(mlir::func::FuncOp kernel) {
  for (mlir::Operation &op : kernel.front()) {
    // A product of two constants is too rare for a schedule of its own.
    const bool ofConstants = isa<LinearOp>(op) && isConstant(op.getResultTypes().front());
    if ((isa<HeavyOpInterface>(op) && !ofConstants) || isa<AppendOp>(op))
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
  const Halide::RDom rows(0, interface.rows, "rows");
  return store(interface, vars, heavy(vars.lane, vars.block, rows), rows, rows, width, blocks);
}

Store store(Interface &interface, const Variables &vars, const Expr &heavy,
            const Halide::RDom &rows, const Expr &row, int width, int blocks) {
  mlir::Block &body = interface.function().front();
  const Expr column = vars.block * width + vars.lane;

  llvm::DenseMap<mlir::Value, Expr> values;
  const auto valueOf = [&](mlir::Value x) {
    return values.contains(x) ? values.at(x) : interface.load(x, column, row);
  };
  // A sum of integers is rounded to a float here. The bits of a bf16 are only ever copied.
  values[body.front().getResult(0)] = heavy.type().is_int() ? Halide::cast<float>(heavy) : heavy;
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
  return {output, rows, width, blocks};
}

Expr identityOf(Reduction kind) {
  constexpr float largest = 3e38F;
  if (kind == Reduction::Sum)
    return 0.0F;
  return kind == Reduction::Max ? -largest : largest;
}

Expr combine(Reduction kind, const Expr &a, const Expr &b) {
  if (kind == Reduction::Sum)
    return a + b;
  return kind == Reduction::Max ? max(a, b) : min(a, b);
}

RowReduction reduceRow(Reduction kind, const Halide::Var &lane, int width,
                       const std::vector<Halide::Var> &outer, const Halide::RDom &blocks,
                       const Expr &element) {
  const std::string name = stringifyReduction(kind).str();
  RowReduction f{Halide::Func(name + "_lanes"), blocks, Halide::Func(name),
                 Halide::RDom(0, width, "across")};
  const auto at = [&](const Expr &first) {
    std::vector<Expr> arguments = {first};
    arguments.insert(arguments.end(), outer.begin(), outer.end());
    return arguments;
  };
  f.lanes(at(lane)) = identityOf(kind);
  f.lanes(at(lane)) = combine(kind, f.lanes(at(lane)), element);
  f.total(outer) = identityOf(kind);
  f.total(outer) = combine(kind, f.total(outer), f.lanes(at(f.across)));
  return f;
}

} // namespace heddle
