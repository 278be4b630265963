#include "compiler/kernels/Algorithms.h"
#include "compiler/kernels/Scalars.h"
#include "runtime/Program.h"

using Halide::Expr;

namespace heddle {

Store store(Interface &interface, const Variables &vars, const Halide::Func &heavy, int width,
            int blocks) {
  mlir::Block &body = interface.function().front();
  const Halide::RDom row(0, interface.rows, "rows");
  const Expr column = vars.block * width + vars.lane;

  llvm::DenseMap<mlir::Value, Expr> values;
  Expr last = values[body.front().getResult(0)] =
      Halide::cast<float>(heavy(vars.lane, vars.block, row));
  for (MapOp map : body.getOps<MapOp>()) {
    std::vector<Expr> elements;
    for (const mlir::Value input : map.getInputs())
      elements.push_back(values.contains(input) ? values.at(input)
                                                : interface.load(input, column, row));
    last = values[map] = translate(map.getRegion(), elements, interface);
  }

  const mlir::Value result = body.getTerminator()->getOperand(0);
  Expr destination = row;
  if (auto append = result.getDefiningOp<AppendOp>())
    destination = interface.within(
        append.getType(), interface.field(append.getSequences(), offsetof(heddle_row, slot), row));

  Halide::Func output("output");
  output(vars.lane, vars.block, vars.row) = Halide::undef(last.type());
  output(vars.lane, vars.block, destination) = last;
  interface.outputInBlocks(result, output, width, blocks);
  return {output, row, width, blocks};
}

} // namespace heddle
