// Matrix products: by a weight, and the one that gives the gradient by a weight.
#pragma once

#include "compiler/kernels/Stages.h"
#include "compiler/target/WeightFormat.h"

namespace heddle {

struct LinearKernel : Variables {
  LinearKernel(LinearOp op, Interface &interface, const ProductPlan &plan);

  ProductPlan plan;
  /// The packed matrix, for a schedule to prefetch.
  Halide::ImageParam panels;
  /// Over (column, row).
  Halide::Func input;
  /// Over (lane, column, block): a panel's outputs with the elements of a group side by side, the
  /// groups, and the panels.
  Halide::Func weight;
  /// Over (lane, block, row), where a block is a panel. A schedule may compute whole tiles, for the
  /// input has room for them.
  Halide::Func sum;
  /// Over (lane, block): each output's weights, summed. Defined only if the plan makes the input
  /// signed.
  Halide::Func weightSum;
  /// Defined only if the plan sums halves. Over (lane, column, row), a group of the input again and
  /// again; and over (lane, block, row), two sums for each output.
  Halide::Func repeated, halves;
  /// Defined with those: `weight` in 16 bits.
  Halide::Func widened;
  /// The elements of a group or of its half, and the steps, each of which takes the plan's number
  /// of groups.
  Halide::RDom k;
  int group, steps, columns;
  Store result;

private:
  /// These define `sum`, of the input `x`.
  void sumGroups(const Halide::Expr &x);
  void sumHalves(const Halide::Expr &x);
};

struct OuterKernel : Variables {
  /// It sums `runLength` tokens before it touches its output again. That fixes the order of the
  /// sum, which a schedule then cannot change. The length must divide a block of logits.
  OuterKernel(OuterOp op, Interface &interface, int runLength);

  /// Over (column, token).
  Halide::Func left, right;
  /// Over (column, row, block), for each run of tokens. Rows past the last are arbitrary.
  Halide::Func partial;
  Halide::RDom run, runs;
  Halide::Func output;
  int extent, height;
};

} // namespace heddle
