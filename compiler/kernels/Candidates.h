// The kernel that picks the likeliest next tokens of each row.
#pragma once

#include "compiler/kernels/Stages.h"

namespace heddle {

/// A knock-out tournament. Each level holds the maxima of groups of the level below, so the best k
/// of a level are among the children of the best k of the level above: only they are ranked.
struct CandidatesKernel : Variables {
  CandidatesKernel(CandidatesOp op, Interface &interface);

  static constexpr int fanOut = 8;
  struct Level {
    /// Over (lane, block, row). The first level's are the logits.
    Halide::Func maxima;
    int blocks;
    /// Over (column, row): each contender's node, its value and how many beat it.
    Halide::Func node, value, rank;
    Halide::RDom contenders;
    /// Over (column, row): the node of each rank, or -1.
    Halide::Func chosen;
  };
  std::vector<Level> levels;
  RowReduction peak, total;
  Halide::Func scores, tokens;
};

} // namespace heddle
