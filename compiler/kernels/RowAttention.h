#pragma once

#include "compiler/kernels/AttentionLayout.h"

namespace heddle {

/// Attention a row at a time, with a block of inner tokens in the lanes. It suits a GPU, short
/// sentences, and a decoder's step, in which each row has keys of its own. Stages of the inner loop
/// are over (lane, innerBlock, block, row).
class RowAttention : public AttentionLayout {
public:
  struct Blocking {
    /// A block has an inner token for each part of the softmax.
    Order order;
    /// The most columns of a head that a weighted sum takes at a time; 0 for any number.
    int strip = 0;
  };

  /// The dot product of a query's head with a key's, in interleaved sums and then in total.
  struct Dots {
    /// Over (column, plane, row): the row's own operand, with its even and odd columns apart if
    /// the inner one is read in pairs.
    Halide::Func own;
    Halide::Func partial, total;
    /// The planes and the steps; and the partial sums.
    Halide::RDom along, across;
    DotSplit split;
  };

  /// A weighted sum of the inner tokens' rows, over (lane, plane, block, row) for blocks of
  /// `width`, which are whole strips.
  struct WeightedSum {
    Halide::Func sum;
    Halide::RDom tokens;
    int width, strip, planes;
  };

  using InnerReduction = RowReduction;

  Halide::Var plane{"plane"};
  /// query . key
  Dots scores;

  /// A source takes its slots all at once, and so mostly in order. A target's are scattered.
  [[nodiscard]] bool keysLieInRuns() const {
    return domainOf(AttendingOpInterface(op).getKey().getType()) == Domain::SourceCache;
  }

protected:
  RowAttention(AttendingOpInterface op, Interface &interface, Blocking blocking, Rows rows,
               mlir::Value sequences);
  RowAttention(AttentionOp op, Interface &interface, Blocking blocking)
      : RowAttention(op, interface, blocking, Rows::Queries, op.getSequences()) {}

  /// Multiplies a matrix with the rows of the queries by one with those of the keys.
  Dots dots(const std::string &name, mlir::Value ofQueries, mlir::Value ofKeys);
  /// Sums the inner tokens' rows of `matrix`, each times element `index` of `weights`.
  WeightedSum weightedSum(const std::string &name, const Halide::Func &weights, int index,
                          mlir::Value matrix);
  WeightedSum sumOfValues(const Halide::Func &weights) {
    return weightedSum("sum", weights, 0, op.getValue());
  }
  /// A stage of the inner loop, from expressions of the current pair.
  Halide::Func stage(const std::string &name, const Halide::Tuple &values);
  InnerReduction reduceInner(Reduction kind, const Halide::Expr &element);

  // The values for the current pair.
  [[nodiscard]] Halide::FuncRef current(const Halide::Func &func) const;
  [[nodiscard]] Halide::Expr current(const InnerReduction &reduction) const;
  /// `weight`, as a weighted sum needs it. Here that never reads a pair that does not exist.
  static Halide::Expr masked(const Halide::Expr &weight) { return weight; }

  // The values for the element that is being stored, at `lane` of the head `block`.
  [[nodiscard]] Halide::Expr stored(const InnerReduction &reduction) const;
  [[nodiscard]] Halide::Expr stored(const WeightedSum &weighted) const;
  /// An output over (lane, block, row), from such values.
  [[nodiscard]] Halide::Func output(const std::string &name, const Halide::Tuple &values) const;
  /// The same through the kernel's epilogue.
  Store storeHeads(const Halide::Expr &value, int width);

  int blockSize, widestStrip;

private:
  /// Column `planes * word + plane` of an inner token's row.
  Halide::Expr read(mlir::Value matrix, int planes, const Halide::Expr &word,
                    const Halide::Expr &plane, const Halide::Expr &inner);
  Halide::Expr innerRowOfNext(const Halide::Expr &index);
  /// A zero that, if `matrix` is a cache, prefetches part `index` of the `parts` of the current
  /// head in the row `inner`. A row fetches its values while it scores its keys, and the next row's
  /// keys, if they are scattered, while it sums its values.
  Halide::Expr fetch(mlir::Value matrix, const Halide::Expr &inner, const Halide::Expr &index = 0,
                     int parts = 1);
};

} // namespace heddle
