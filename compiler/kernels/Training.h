// The kernels that pack weights, sum gradients and update parameters, which only a trainer has.
// Those that work in place have an `output` over (column, row) that only updates touch, and leave
// its padding zero.
#pragma once

#include "compiler/kernels/Stages.h"

namespace heddle {

/// How sums over tokens are cut up. That fixes their order, which a schedule then cannot change.
/// The defaults suit a few threads.
struct Summing {
  /// The most runs of rows in an accumulation, and the most partial sums in all of them, which
  /// the stack must hold.
  int runs = 16, partialSums = 65536;
  /// The places of a scatter's table are divided among this many owners, which can run in parallel
  /// because each adds only to its own.
  int owners = 1;
};

struct PackKernel : Variables {
  PackKernel(PackOp op, Interface &interface);

  /// Over (lane, column, block), as LinearKernel's weight.
  Halide::Func output;
  int lanes, groups;
  /// Whether neighbouring lanes are neighbours in the input too.
  bool readsRuns;
};

struct AccumulateKernel : Variables {
  AccumulateKernel(AccumulateOp op, Interface &interface, const Summing &summing);

  /// Over (column, block): the sums of a fixed number of runs of rows, so that threads can share
  /// the work in any way to the same result. Defined only if rows are summed.
  Halide::Func partial;
  Halide::RDom run, runs;
  Halide::Func output;
  int extent;
};

/// Both scatters. Unless `extent` is 1, `column` is a pure variable.
struct ScatterKernel : Variables {
  ScatterKernel(ScatterRowsOp op, Interface &interface, const Summing &summing);
  ScatterKernel(ScatterOp op, Interface &interface, const Summing &summing);

  /// Over (row): the number of the table's row, or element, that each source adds to.
  Halide::Func place{"place"};
  Halide::Func output{"output"};
  /// The sources, and the owners.
  Halide::RDom source;
  /// Of `column`; 1 where single elements are scattered.
  int extent = 1;
};

struct AdamKernel : Variables {
  AdamKernel(AdamOp op, Interface &interface);

  /// All four results.
  Halide::Func output;
  int extent;
};

} // namespace heddle
