// The kernels that add to a constant in place, and leave its padding zero.
#include "compiler/kernels/Scalars.h"
#include "compiler/kernels/Training.h"
#include "compiler/target/Layout.h"
#include "runtime/Program.h"

using Halide::Expr;
using Halide::RDom;

namespace heddle {

AccumulateKernel::AccumulateKernel(AccumulateOp op, Interface &interface, const Summing &summing)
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
    const int count = std::clamp(summing.partialSums / extent, 1, summing.runs);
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

OuterKernel::OuterKernel(OuterOp op, Interface &interface, const Summing &summing)
    : left("left"), right("right"), partial("partial"), run(0, summing.runLength, "run"),
      runs(0, (interface.rows + summing.runLength - 1) / summing.runLength, "runs"),
      output("output"), extent(extentOf(op.getType())),
      height(static_cast<int>(heightOf(op.getType()))) {
  assert(HEDDLE_ROW_GRANULE % summing.runLength == 0 && "the last run is read whole");
  const int last = static_cast<int>(pitchOf(op.getLeft().getType())) - 1;
  left(column, row) = interface.matrix(op.getLeft())(min(column, last), row);
  right(column, row) = interface.matrix(op.getRight())(column, row);
  run.where(run < interface.rows - block * summing.runLength);
  const Expr token = block * summing.runLength + run;
  partial(column, row, block) = 0.0F;
  partial(column, row, block) += left(row, token) * right(column, token);

  output(column, row) = Halide::undef<float>();
  output(column, row) += unpadded(partial(column, row, runs), column, op.getType());
  interface.output(op.getResult(), output);
}

/// Each of `count` sources, for the owner of its `place`.
static RDom byOwner(const Expr &count, const Halide::Func &place, int owners) {
  RDom source(0, count, 0, owners, "source");
  source.where(place(source.x) % owners == source.y);
  return source;
}

ScatterKernel::ScatterKernel(ScatterRowsOp op, Interface &interface, const Summing &summing)
    : extent(extentOf(op.getType())) {
  const int last = static_cast<int>(heightOf(op.getType())) - 1;
  place(row) = clamp(interface.load(op.getIndices(), 0, row), 0, last);
  source = byOwner(interface.rows, place, summing.owners);
  output(column, row) = Halide::undef<float>();
  const Expr c = extent == 1 ? Expr(0) : column;
  output(c, place(source.x)) +=
      unpadded(interface.load(op.getInput(), c, source.x), c, op.getType());
  interface.output(op.getResult(), output);
}

ScatterKernel::ScatterKernel(ScatterOp op, Interface &interface, const Summing &summing) {
  const auto width = static_cast<int>(widthOf(op.getType()));
  const auto across = static_cast<int>(widthOf(op.getInput()));
  const auto at = [&](mlir::Value x, const Expr &index) {
    return interface.matrix(x)(index % across, index / across);
  };
  place(row) = indexInto(heightOf(op.getType()), at(op.getRows(), row)) * width +
               indexInto(width, at(op.getColumns(), row));
  source = byOwner(across * interface.rowsOf(op.getInput().getType()), place, summing.owners);
  output(column, row) = Halide::undef<float>();
  output(place(source.x) % width, place(source.x) / width) += at(op.getInput(), source.x);
  interface.output(op.getResult(), output);
}

} // namespace heddle
