// The kernels that quantise to 16-bit integers for training. See `heddle.quantize_i16`.
#pragma once

#include "compiler/kernels/Stages.h"

namespace heddle {

/// The scale of a vector whose squares sum to `squares`.
Halide::Expr int16Scale(const Halide::Expr &squares);
/// `x * inverseScale`, rounded to a 16-bit integer; given its column, with dither.
Halide::Expr toInt16(const Halide::Expr &x, const Halide::Expr &inverseScale,
                     const Halide::Expr &column = {});

/// A matrix whose columns are quantised, each with a scale of its own for each run of rows.
struct Int16Columns : Variables {
  using Element = llvm::function_ref<Halide::Expr(const Halide::Expr &, const Halide::Expr &)>;
  /// `element` takes a column and a row. It may be asked for any row of a run that has begun.
  Int16Columns(const Variables &vars, const Halide::Expr &rows, int runLength, Element element);

  /// Over (column, block), where a block is a run. `scales` has each scale and its inverse.
  Halide::Func squares, scales;
  Halide::RDom down;
  /// Over (lane, row, block), with two rows interleaved: row `2 * row + lane % 2` of the run, in
  /// column `lane / 2`. Rows past the last are zeros.
  Halide::Func pairs;
};

/// Quantises a weight and packs it.
struct PackInt16RowsKernel : Variables {
  PackInt16RowsKernel(QuantizeI16Op op, PackOp pack, Interface &interface);

  RowReduction squares;
  /// Over (row): its scale and the inverse.
  Halide::Func scale;
  /// Over (column, row): each pair of elements, as a 32-bit word.
  Halide::Func words;
  /// The words over (lane, column, block), as LinearKernel's weight; and over (lane, block, row).
  Halide::Func packed, scales;
};

/// Quantises the transpose of a weight and packs it.
struct PackInt16ColumnsKernel : Variables {
  PackInt16ColumnsKernel(QuantizeI16Op op, PackOp pack, Interface &interface);

  Int16Columns columns;
  /// As LinearKernel's weight; and over (lane, block, row).
  Halide::Func packed, scales;
};

struct Int16OuterKernel : Variables {
  Int16OuterKernel(OuterOp op, Interface &interface);

  /// The tokens that share a scale. It divides a block of logits.
  static constexpr int runLength = 192;
  Int16Columns left, right;
  /// Over (column, row, block), for each run of tokens. A schedule may compute whole tiles.
  Halide::Func partial;
  /// The two tokens of a pair and the pairs of a run; and the runs.
  Halide::RDom run, runs;
  Halide::Func output;
  int extent, height;
};

} // namespace heddle
