#pragma once

#include "compiler/kernels/AttentionLayout.h"

#include <llvm/ADT/MapVector.h>

namespace heddle {

/// Attention over whole sequences, as two small matrix products. A **tile** is a run of queries of
/// one sequence, its **members**, which lie in the lanes and share each read of a key. One row does
/// the work of the next few tiles, and the others do none. Stages of the inner loop are over (lane,
/// innerBlock, block, tile, row), where an inner block is a single key.
///
/// Nothing is summed across lanes, so the sizes of the blocks have no effect on the result.
class TiledAttention : public AttentionLayout {
public:
  struct Blocking {
    Order order;
    /// The most members of a tile, and the most tiles of a row.
    int members, tiles;
    /// The keys whose dot products are summed together.
    int keys;
    /// The sum of values takes this many members, and at most this many columns, at a time.
    int band, strip;
  };

  /// The weighted sum of the values, over (lane, member, block, tile, row) for heads of `width`,
  /// which are whole strips.
  struct WeightedSum {
    Halide::Func sum;
    Halide::RDom tokens;
    int width, strip;
  };

  struct InnerReduction {
    /// Over (lane, part, block, tile, row), and then (lane, block, tile, row).
    Halide::Func parts, total;
  };

  Halide::Var member{"member"}, tile{"tile"};
  /// Over (column, lane, block, tile, row): the members' queries; and the same transposed.
  Halide::Func queries{"queries"}, transposed{"transposed"};
  /// Over (column, innerBlock, block, row), where a block is a key-value head: the keys and the
  /// values, as adjacent floats.
  Halide::Func keyCopy, valueCopy;
  /// Over (lane, innerBlock, part, block, tile, row): the partial sums of query . key, `along` the
  /// planes and the steps.
  Halide::Func dotParts{"dot_parts"};
  Halide::RDom along;
  /// The loops of the output: the members of a band, the bands, the tiles and the rows.
  Halide::RDom stores;
  using AttentionLayout::headsPerGroup;

protected:
  TiledAttention(AttentionOp op, Interface &interface, Blocking blocking);

  // These are as in RowAttention.
  WeightedSum sumOfValues(const Halide::Func &weights);
  Halide::Func stage(const std::string &name, const Halide::Tuple &values);
  InnerReduction reduceInner(Reduction kind, const Halide::Expr &element);
  [[nodiscard]] Halide::FuncRef current(const Halide::Func &func) const;
  [[nodiscard]] Halide::Expr current(const InnerReduction &reduction) const;
  [[nodiscard]] Halide::Expr masked(const Halide::Expr &weight) const;
  [[nodiscard]] Halide::Expr stored(const InnerReduction &reduction) const;
  [[nodiscard]] Halide::Expr stored(const WeightedSum &weighted) const;
  Store storeHeads(const Halide::Expr &value, int width);

private:
  /// A loop over the blocks that hold the keys from `oldest` up to `keys`.
  [[nodiscard]] Halide::RDom loopOver(const Halide::Expr &keys, const std::string &name) const;
  Halide::Func copyOf(const std::string &name, mlir::Value matrix, const Halide::Expr &keys);
  Halide::Expr defineDots();
  [[nodiscard]] Halide::Expr storedMember() const;

  Blocking blocking;
};

} // namespace heddle
