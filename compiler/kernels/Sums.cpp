// The kernels that add to a constant in place, and leave its padding zero.
#include "compiler/Layout.h"
#include "compiler/kernels/Scalars.h"
#include "compiler/kernels/Training.h"
#include "runtime/Program.h"

using Halide::Expr;
using Halide::RDom;

namespace heddle {

AccumulateKernel::AccumulateKernel(AccumulateOp op, Interface &interface)
    : partial("partial"), output("output"), extent(extentOf(op.getType())) {
  const auto element = [&](const Expr &r) {
    const auto load = [&](mlir::Value x) { return interface.load(x, column, r); };
    mlir::Operation *prologue = op.getInput().getDefiningOp();
    return prologue != nullptr ? elementwise(prologue, load, column, r, interface)
                               : load(op.getInput());
  };

  output(column, row) = Halide::undef<float>();
  if (haveSameRows(op.getInput().getType(), op.getType())) {
    output(column, row) += unpadded(element(row), column, op.getType());
  } else {
    // As many runs as a modest stack holds.
    const int count = std::clamp(65536 / extent, 1, 16);
    const Expr rows = interface.rowsOf(op.getInput().getType()),
               length = (rows + count - 1) / count;
    run = RDom(0, length, "run");
    run.where(run < rows - block * length);
    runs = RDom(0, count, "runs");
    partial(column, block) = 0.0F;
    partial(column, block) += element(min(block * length + run, rows - 1));
    output(column, row) += unpadded(partial(column, runs), column, op.getType());
  }
  interface.output(op.getResult(), output);
}

OuterKernel::OuterKernel(OuterOp op, Interface &interface)
    : right("right"), partial("partial"), run(0, runLength, "run"),
      runs(0, (interface.rows + runLength - 1) / runLength, "runs"), output("output"),
      extent(extentOf(op.getType())), height(static_cast<int>(heightOf(op.getType()))) {
  static_assert(HEDDLE_ROW_GRANULE % runLength == 0, "the last run is read whole");
  right(column, row) = interface.matrix(op.getRight())(column, row);
  run.where(run < interface.rows - block * runLength);
  const Expr token = block * runLength + run;
  partial(column, row, block) = 0.0F;
  partial(column, row, block) +=
      interface.matrix(op.getLeft())(min(row, height - 1), token) * right(column, token);

  output(column, row) = Halide::undef<float>();
  output(column, row) += unpadded(partial(column, row, runs), column, op.getType());
  interface.output(op.getResult(), output);
}

ScatterKernel::ScatterKernel(ScatterRowsOp op, Interface &interface)
    : source(0, interface.rows, "source"), extent(extentOf(op.getType())) {
  const int last = static_cast<int>(heightOf(op.getType())) - 1;
  output(column, row) = Halide::undef<float>();
  output(column, clamp(interface.load(op.getIndices(), 0, source), 0, last)) +=
      unpadded(interface.load(op.getInput(), column, source), column, op.getType());
  interface.output(op.getResult(), output);
}

ScatterKernel::ScatterKernel(ScatterOp op, Interface &interface)
    : source(0, static_cast<int>(widthOf(op.getInput())), 0,
             interface.rowsOf(op.getInput().getType()), "source") {
  const auto at = [&](mlir::Value x) { return interface.matrix(x)(source.x, source.y); };
  output(column, row) = Halide::undef<float>();
  output(indexInto(widthOf(op.getType()), at(op.getColumns())),
         indexInto(heightOf(op.getType()), at(op.getRows()))) += at(op.getInput());
  interface.output(op.getResult(), output);
}

} // namespace heddle
