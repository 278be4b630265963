// Attention and its gradients, as Halide stages with no schedule.
#pragma once

#include "compiler/kernels/Algorithms.h"

namespace heddle {

/// What these kernels have in common. A row meets **partners**: a query its keys, and a key the
/// queries that see it. The stages over partners are over (lane, partnerBlock, block, row), where a
/// block is a head. They are defined by an update that stops after a row's last block of partners.
class PartnerKernel : public Variables {
public:
  struct Blocking {
    /// Partners in a block, and the most partial sums that a dot product is split into.
    int partners, dotLanes;
    /// The most columns of a head that are mixed at a time; 0 for any number.
    int strip = 0;
  };

  /// The dot product of a query's head with a key's, in interleaved sums and then in total.
  struct Dots {
    Halide::Func partial, total;
    Halide::RDom along, across;
  };

  /// A weighted sum of the partners' rows, over (lane, block, row) for blocks of `width`, which
  /// are whole strips.
  struct Mixture {
    Halide::Func sum;
    Halide::RDom partners;
    int width, strip;
  };

  Halide::Var partnerBlock{"partner_block"}, part{"part"};
  /// The blocks of partners that a row has.
  Halide::RDom visible;
  /// query . key
  Dots scores;

protected:
  enum class Rows : std::uint8_t { Queries, Keys };
  /// `sequences` is the side of the kernel's rows.
  PartnerKernel(AttendingOpInterface op, Interface &interface, Blocking blocking, Rows rows,
                mlir::Value sequences);

  /// Multiplies a matrix with the rows of the queries by one with those of the keys.
  Dots dots(const std::string &name, mlir::Value ofQueries, mlir::Value ofKeys);
  /// Sums the partners' rows of `matrix`, each times element `index` of `weights`.
  Mixture mix(const std::string &name, const Halide::Func &weights, int index, mlir::Value matrix);
  /// A stage over partners, from expressions of the current one.
  Halide::Func stage(const std::string &name, const Halide::Tuple &values);
  Fold foldPartners(Reduction kind, const Halide::Expr &element);

  // Of the current partner: the one at (lane, visible), for the head `block`.
  [[nodiscard]] Halide::FuncRef current(const Halide::Func &func) const;
  Halide::Expr apply(mlir::Region &region);
  /// The score, or what no softmax counts where the last block has no more partners.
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
  [[nodiscard]] Halide::Expr partnerPosition(const Halide::Expr &index) const;
  Halide::Expr partnerRow(const Halide::Expr &index);
  Halide::Expr nextRowsPartner(const Halide::Expr &index);
  /// A zero that, if `matrix` is a cache, prefetches part `index` of the `parts` of a partner's
  /// current head. A row fetches its values while it scores its keys, and the next row's keys while
  /// it sums its values.
  Halide::Expr fetch(mlir::Value matrix, const Halide::Expr &partner, const Halide::Expr &index = 0,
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

struct AttentionKernel : PartnerKernel {
  AttentionKernel(AttentionOp op, Interface &interface, Blocking blocking);

  /// `kept` is `weights` after dropout, and is defined only if there is any.
  Halide::Func logits, weights, kept;
  Fold peak, total;
  Mixture values;
  Store result;
};

struct QueryGradientKernel : PartnerKernel {
  QueryGradientKernel(QueryGradientOp op, Interface &interface, Blocking blocking);

  /// gradient . value
  Dots pulls;
  /// Each key's logit, pull and slope; its weight; and its share of the result.
  Halide::Func terms, weights, shares;
  Fold peak, total, mean;
  Mixture keys;
  /// Over (lane, block, row). The statistics have a single lane.
  Halide::Func byQuery, statistics;
};

struct KeyGradientKernel : PartnerKernel {
  KeyGradientKernel(KeyGradientOp op, Interface &interface, Blocking blocking);

  Dots pulls;
  /// Each query's share of the two results.
  Halide::Func shares;
  Mixture queries, gradients;
  /// Over (lane, block, row), where a block is a key-value head.
  Halide::Func byKey, byValue;
};

struct TableGradientKernel : PartnerKernel {
  /// Without `lanes`, each key adds its share to the table in turn. With them, each element of the
  /// table looks through all keys for its own shares: more work, but in any number of threads.
  TableGradientKernel(TableGradientOp op, Interface &interface, Blocking blocking, int lanes);

  Dots pulls;
  /// What each key adds to the table, and in which column and row.
  Halide::Func shares;
  /// In its place, over (lane, column, row) of the table. The lanes take turns at the queries.
  Fold gathered;
  Halide::Func output;
  /// The keys, the heads and the rows; or the keys, the turns and the heads.
  Halide::RDom all;

private:
  void scatter(TableGradientOp op, const Halide::Tuple &share, const Halide::Expr &queries);
  void gather(TableGradientOp op, const Halide::Tuple &share, const Halide::Expr &queries,
              int lanes);
};

} // namespace heddle
