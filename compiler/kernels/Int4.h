// Products with weights of four bits, whose blocks each have a multiplier.
#pragma once

#include "compiler/kernels/Stages.h"
#include "compiler/target/WeightFormat.h"

namespace heddle {

/// Reads such a packed matrix. A `lane` counts a panel's outputs, with the elements of a group side
/// by side.
struct Int4Panels {
  /// An element as it is stored, from 0 to 15.
  [[nodiscard]] Halide::Expr nibble(const Halide::Expr &lane, const Halide::Expr &group,
                                    const Halide::Expr &panel) const;
  /// The same as a signed byte, from -8 to 7.
  [[nodiscard]] Halide::Expr integer(const Halide::Expr &lane, const Halide::Expr &group,
                                     const Halide::Expr &panel) const;
  [[nodiscard]] Halide::Expr multiplier(const Halide::Expr &output, const Halide::Expr &block,
                                        const Halide::Expr &panel) const;
  /// The integer times its multiplier, which fits a signed byte too.
  [[nodiscard]] Halide::Expr weight(const Halide::Expr &lane, const Halide::Expr &group,
                                    const Halide::Expr &panel) const;

  Halide::ImageParam bytes;
};

/// The product for a plan that sums each block first, and multiplies only that sum:
///
///     sum = sum over blocks of multiplier * (sum over the block of input * integer)
///
/// Other plans multiply the weights out, and are a `LinearKernel`.
struct Int4Kernel : Variables {
  Int4Kernel(LinearOp op, Interface &interface, const ProductPlan &plan);

  ProductPlan plan;
  Int4Panels panels;
  /// Over (lane, column, block), as the weight of a `LinearKernel`.
  Halide::Func integers{"integers"};
  /// Over (lane, column, row): each group of the input, once for each output.
  Halide::Func repeated{"repeated"};
  /// Over (column, row): the sum of each block of the input. Defined only if the plan cannot mix
  /// signs.
  Halide::Func inputSum;
  /// Over (lane, column, block, row): each block's sum, in `parts` lanes for each output.
  Halide::Func dots{"dots"};
  /// Over (lane, block, row), where a block is a panel.
  Halide::Func sum{"sum"};
  /// The elements that go into one part, and the groups of a block; the parts, and the blocks of a
  /// row; and the elements of a block.
  Halide::RDom inBlock, alongRow, elements;
  int parts;
  Store result;
};

} // namespace heddle
