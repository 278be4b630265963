// The kernels that only a trainer has, apart from attention's, as Halide stages with no schedule.
// Those that work in place have an `output` over (column, row) that only updates touch.
#pragma once

#include "compiler/kernels/Algorithms.h"

namespace heddle {

struct PackKernel : Variables {
  PackKernel(PackOp op, Interface &interface);

  /// Over (lane, column, block), as LinearKernel's weight.
  Halide::Func output;
  int lanes, groups;
  /// Whether neighbouring lanes are neighbours in the input too.
  bool readsRuns;
};

struct AccumulateKernel : Variables {
  AccumulateKernel(AccumulateOp op, Interface &interface);

  /// Over (column, block): the sums of a fixed number of runs of rows, so that threads can share
  /// the work in any way to the same result. Defined only if rows are summed.
  Halide::Func partial;
  Halide::RDom run, runs;
  Halide::Func output;
  int extent;
};

struct OuterKernel : Variables {
  OuterKernel(OuterOp op, Interface &interface);

  /// The tokens that are summed before `output` is touched again. It divides a block of logits.
  static constexpr int runLength = 96;
  /// Over (column, token).
  Halide::Func right;
  /// Over (column, row, block), for each run of tokens. Rows past the last repeat it.
  Halide::Func partial;
  Halide::RDom run, runs;
  Halide::Func output;
  int extent, height;
};

/// Both scatters. A scatter of rows has `column` as a pure variable.
struct ScatterKernel : Variables {
  ScatterKernel(ScatterRowsOp op, Interface &interface);
  ScatterKernel(ScatterOp op, Interface &interface);

  Halide::Func output{"output"};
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
