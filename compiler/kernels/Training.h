// The kernels that only a trainer has, apart from attention's, as Halide stages with no schedule.
// Those that work in place have an `output` over (column, row) that only updates touch.
#pragma once

#include "compiler/kernels/Algorithms.h"

namespace heddle {

/// How sums over tokens are cut up. That fixes their order, which a schedule then cannot change.
/// The defaults suit a few threads.
struct Summing {
  /// The most runs of rows in an accumulation, and the most sums in all of them: a modest stack.
  int runs = 16, partialSums = 65536;
  /// The tokens that an outer product sums before it touches its output again. It divides a block
  /// of logits.
  int runLength = 96;
  /// The places of a scatter's table are dealt out to this many, each of whom adds only to its own.
  int owners = 1;
  /// If not 0, each element of a score's table gathers its gradient, in this many lanes.
  int gatheringLanes = 0;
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

struct OuterKernel : Variables {
  OuterKernel(OuterOp op, Interface &interface, const Summing &summing);

  /// Over (column, token).
  Halide::Func left, right;
  /// Over (column, row, block), for each run of tokens. Rows past the last are arbitrary.
  Halide::Func partial;
  Halide::RDom run, runs;
  Halide::Func output;
  int extent, height;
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
