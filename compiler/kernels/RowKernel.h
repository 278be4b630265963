// The kernel of all ops that are not heavy.
#pragma once

#include "compiler/kernels/Stages.h"

namespace heddle {

/// Maps, reductions and the other ops that work on one row at a time.
struct RowKernel : Variables {
  explicit RowKernel(Interface &interface);

  struct Stage {
    /// Over (column, row), for all columns up to `extent`, which takes in the padding.
    Halide::Func func;
    int extent;
  };
  /// Values that are cheaper to keep for the length of a row than to compute at each use.
  std::vector<Stage> kept;
  struct Rotation {
    /// Over (column, row). Each needs only the same block of the one before.
    std::vector<Halide::Func> steps;
    Stage result;
  };
  std::vector<Rotation> rotations;
  std::vector<RowReduction> reductions;
  std::vector<Stage> outputs;
};

} // namespace heddle
