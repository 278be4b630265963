// Attention and its gradients, as Halide stages with no schedule.
#pragma once

#include "compiler/kernels/RowAttention.h"
#include "compiler/kernels/TiledAttention.h"

namespace heddle {

/// `Layout` is `RowAttention` or `TiledAttention`.
template <class Layout>
struct AttentionKernel : Layout {
  AttentionKernel(AttentionOp op, Interface &interface, Layout::Blocking blocking);

  /// `kept` is `weights` after dropout, and is defined only if there is any.
  Halide::Func logits, weights, kept;
  Layout::InnerReduction peak, total;
  Layout::WeightedSum values;
  Store result;
};

struct QueryGradientKernel : RowAttention {
  QueryGradientKernel(QueryGradientOp op, Interface &interface, Blocking blocking);

  /// The gradient by the softmax's weights, which is gradient . value.
  Dots byWeight;
  /// For each key: `terms` has its logit, the gradient by its weight and the derivative of its
  /// score; `weights` its weight; and `byDot` the gradient by its dot product.
  Halide::Func terms, weights, byDot;
  RowReduction peak, total, mean;
  WeightedSum keys;
  /// Over (lane, block, row). The statistics have a single lane.
  Halide::Func byQuery, statistics;
};

struct KeyGradientKernel : RowAttention {
  KeyGradientKernel(KeyGradientOp op, Interface &interface, Blocking blocking);

  Dots byWeight;
  /// For each query, the factors of its row in the two results.
  Halide::Func factors;
  WeightedSum queries, gradients;
  /// Over (lane, block, row), where a block is a key-value head.
  Halide::Func byKey, byValue;
};

struct TableGradientKernel : RowAttention {
  /// Without `lanes`, each key adds its amount to the table in turn. With them, each element of the
  /// table looks through all keys for its own amounts: more work, but in any number of threads.
  TableGradientKernel(TableGradientOp op, Interface &interface, Blocking blocking, int lanes);

  Dots byWeight;
  /// What each key adds to the table, and in which column and row.
  Halide::Func amounts;
  /// Takes the place of `amounts` when gathering, over (lane, column, row) of the table. The lanes
  /// take turns at the queries.
  RowReduction gathered;
  Halide::Func gradient;
  /// When scattering: the keys, the heads and the rows. When gathering: the keys, the turns and the
  /// heads.
  Halide::RDom all;

private:
  void scatter(TableGradientOp op, const Halide::Tuple &amount, const Halide::Expr &queries);
  void gather(TableGradientOp op, const Halide::Tuple &amount, const Halide::Expr &queries,
              int lanes);
};

} // namespace heddle
