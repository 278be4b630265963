// Attention and its gradients, as Halide stages with no schedule.
#pragma once

#include "compiler/kernels/Stages.h"

namespace heddle {

/// What these kernels have in common. Each has an outer loop over its rows, and an **inner** loop
/// over the tokens that a row is paired with: a query's keys, or the queries that see a key. Stages
/// of the inner loop are over (lane, innerBlock, block, row), where a block is a head. They are
/// defined by an update that stops after a row's last block of inner tokens.
class AttentionStages : public Variables {
public:
  struct Blocking {
    /// The inner tokens in a block, and the most partial sums that a dot product is split into.
    int innerTokens, dotLanes;
    /// The most columns of a head that a weighted sum takes at a time; 0 for any number.
    int strip = 0;
  };

  /// The dot product of a query's head with a key's, in interleaved sums and then in total.
  struct Dots {
    Halide::Func partial, total;
    Halide::RDom along, across;
  };

  /// A weighted sum of the inner tokens' rows, over (lane, block, row) for blocks of `width`, which
  /// are whole strips.
  struct WeightedSum {
    Halide::Func sum;
    Halide::RDom tokens;
    int width, strip;
  };

  Halide::Var innerBlock{"inner_block"}, part{"part"};
  /// The blocks of inner tokens that a row has.
  Halide::RDom visible;
  /// query . key
  Dots scores;

protected:
  enum class Rows : std::uint8_t { Queries, Keys };
  /// `sequences` is the side of the kernel's rows.
  AttentionStages(AttendingOpInterface op, Interface &interface, Blocking blocking, Rows rows,
                  mlir::Value sequences);

  /// Multiplies a matrix with the rows of the queries by one with those of the keys.
  Dots dots(const std::string &name, mlir::Value ofQueries, mlir::Value ofKeys);
  /// Sums the inner tokens' rows of `matrix`, each times element `index` of `weights`.
  WeightedSum weightedSum(const std::string &name, const Halide::Func &weights, int index,
                          mlir::Value matrix);
  /// A stage of the inner loop, from expressions of the current inner token.
  Halide::Func stage(const std::string &name, const Halide::Tuple &values);
  RowReduction reduceInner(Reduction kind, const Halide::Expr &element);

  // These are of the current inner token, which is the one at (lane, visible), for the head
  // `block`.
  [[nodiscard]] Halide::FuncRef current(const Halide::Func &func) const;
  Halide::Expr apply(mlir::Region &region);
  /// The score. Past the last inner token it is so low that the softmax gives it no weight.
  Halide::Expr maskedLogit();
  /// Its weight in the softmax, from the statistics that the queries' gradient has left.
  Halide::Expr softmaxWeight(mlir::Value peak, mlir::Value total);
  /// `x` after dropout.
  Halide::Expr dropped(const Halide::Expr &x);
  /// The current query's element of a matrix with a column for each head.
  Halide::Expr statistic(mlir::Value matrix);

  Halide::Expr count;
  int blockSize, maxLength;

private:
  [[nodiscard]] Halide::Expr innerPosition(const Halide::Expr &index) const;
  Halide::Expr innerRow(const Halide::Expr &index);
  Halide::Expr innerRowOfNext(const Halide::Expr &index);
  /// A zero that, if `matrix` is a cache, prefetches part `index` of the `parts` of the current
  /// head in the row `inner`. A row fetches its values while it scores its keys, and the next row's
  /// keys while it sums its values.
  Halide::Expr fetch(mlir::Value matrix, const Halide::Expr &inner, const Halide::Expr &index = 0,
                     int parts = 1);
  Halide::Expr currentQuery();
  Halide::Expr boundedScore();

  AttendingOpInterface op;
  Interface &interface;
  Rows rows;
  mlir::Value sequences;
  int heads, headsPerGroup, dotLanes, widestStrip;
  Halide::Expr position, list, skipped;
};

struct AttentionKernel : AttentionStages {
  AttentionKernel(AttentionOp op, Interface &interface, Blocking blocking);

  /// `kept` is `weights` after dropout, and is defined only if there is any.
  Halide::Func logits, weights, kept;
  RowReduction peak, total;
  WeightedSum values;
  Store result;
};

struct QueryGradientKernel : AttentionStages {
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

struct KeyGradientKernel : AttentionStages {
  KeyGradientKernel(KeyGradientOp op, Interface &interface, Blocking blocking);

  Dots byWeight;
  /// For each query, the factors of its row in the two results.
  Halide::Func factors;
  WeightedSum queries, gradients;
  /// Over (lane, block, row), where a block is a key-value head.
  Halide::Func byKey, byValue;
};

struct TableGradientKernel : AttentionStages {
  /// Without `lanes`, each key adds its amount to the table in turn. With them, each element of the
  /// table looks through all keys for its own amounts: more work, but in any number of threads.
  TableGradientKernel(TableGradientOp op, Interface &interface, Blocking blocking, int lanes);

  Dots byWeight;
  /// What each key adds to the table, and in which column and row.
  Halide::Func amounts;
  /// Takes the place of `amounts` when gathering, over (lane, column, row) of the table. The lanes
  /// take turns at the queries.
  RowReduction gathered;
  Halide::Func output;
  /// When scattering: the keys, the heads and the rows. When gathering: the keys, the turns and the
  /// heads.
  Halide::RDom all;

private:
  void scatter(TableGradientOp op, const Halide::Tuple &amount, const Halide::Expr &queries);
  void gather(TableGradientOp op, const Halide::Tuple &amount, const Halide::Expr &queries,
              int lanes);
};

} // namespace heddle
