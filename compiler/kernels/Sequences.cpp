#include "compiler/kernels/Sequences.h"
#include "compiler/target/Layout.h"
#include "dialect/ir/ModelInfo.h"
#include "runtime/Program.h"

using Halide::Expr;

namespace heddle {

namespace {

/// The sequence that a row belongs to.
struct OwnSequence {
  OwnSequence(Interface &interface, mlir::Value sequences, const Expr &row)
      : interface(interface), sequences(sequences) {
    const Domain side = cast<SequencesType>(sequences.getType()).getSide();
    const size_t span =
        offsetof(heddle_row, keys) + static_cast<size_t>(side) * sizeof(heddle_span);
    position = interface.field(sequences, offsetof(heddle_row, position), row);
    list = interface.field(sequences, span + offsetof(heddle_span, first), row);
    count = interface.field(sequences, span + offsetof(heddle_span, count), row);
  }

  /// The row or slot of `matrix` for the position `at`, or for the nearest that there is.
  [[nodiscard]] Expr rowOf(mlir::Value matrix, const Expr &at) const {
    return interface.within(matrix.getType(),
                            interface.entry(sequences, list + max(min(at, count - 1), 0)));
  }

  Interface &interface;
  mlir::Value sequences;
  Expr position, list, count;
};

int blocksOf(mlir::Type type) { return static_cast<int>(pitchOf(type) / blockWidth); }

} // namespace

CopyKernel::CopyKernel(AppendOp op, Interface &interface) {
  constexpr int width = blockWidth;
  Halide::Func input("input");
  input(lane, block, row) = interface.load(op.getInput(), block * width + lane, row);
  result = store(interface, *this, input, width, blocksOf(op.getType()));
}

CopyKernel::CopyKernel(ShiftOp op, Interface &interface) {
  constexpr int width = blockWidth;
  const OwnSequence own(interface, op.getSequences(), row);
  const Expr at = own.position + (op.getReverse() ? 1 : -1);
  const Expr element =
      interface.load(op.getInput(), block * width + lane, own.rowOf(op.getInput(), at));
  // The row that stands in for a missing one may hold anything, which fast-math must not see.
  Halide::Func neighbour("neighbour");
  neighbour(lane, block, row) = strict_float(select(at >= 0 && at < own.count, element, 0.0F));
  result = store(interface, *this, neighbour, width, blocksOf(op.getType()));
}

ScanKernel::ScanKernel(ScanOp op, Interface &interface) : output("output") {
  constexpr int width = blockWidth;
  const int64_t maxLength = ModelInfo::read(op->getParentOfType<mlir::ModuleOp>()).maxLength;
  Halide::RDom domain(0, static_cast<int>(maxLength), 0, interface.rows, "scan");
  steps = domain.x;
  rows = domain.y;
  const OwnSequence own(interface, op.getSequences(), rows);
  domain.where(steps < select(own.position == 0, own.count, 0));

  const auto rowAt = [&](const Expr &step) {
    return own.rowOf(op.getResult(), op.getReverse() ? own.count - 1 - step : step);
  };
  const Expr here = rowAt(steps);
  const auto load = [&](mlir::Value x) { return interface.load(x, block * width + lane, here); };
  output(lane, block, row) = Halide::undef<float>();
  // This is strict, so that it rounds as the one-token form does.
  const Expr before = select(steps > 0, output(lane, block, rowAt(steps - 1)), 0.0F);
  output(lane, block, here) = strict_float(load(op.getDecay()) * before + load(op.getInput()));
  interface.outputInBlocks(op.getResult(), output, width, blocksOf(op.getType()));
}

} // namespace heddle
