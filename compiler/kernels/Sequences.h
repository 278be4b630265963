// The kernels that move rows along their sequences: to a cache, to a neighbour, or through a
// recurrence.
#pragma once

#include "compiler/kernels/Stages.h"

namespace heddle {

/// A copy of rows to other places: an append that is no heavy op's epilogue, or a shift.
struct CopyKernel : Variables {
  CopyKernel(AppendOp op, Interface &interface);
  CopyKernel(ShiftOp op, Interface &interface);

  Store result;
};

/// The first row of each sequence goes through all of it, and the other rows have nothing to do.
struct ScanKernel : Variables {
  ScanKernel(ScanOp op, Interface &interface);

  /// Its update is over (lane, block, steps, rows), of which only `steps` must run in order.
  Halide::Func output;
  Halide::RVar steps, rows;
};

} // namespace heddle
