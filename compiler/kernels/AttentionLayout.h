// What attention and its gradients compute for one pair of a query and a key.
#pragma once

#include "compiler/kernels/Stages.h"

namespace heddle {

/// These kernels have an outer loop over their rows, and an **inner** loop over the tokens that a
/// row is paired with: a query's keys, or the queries that see a key. A block is a head.
///
/// `RowAttention` and `TiledAttention` are two ways to lay those loops out in vectors. Both derive
/// from this class and offer the functions in which `AttentionKernel` is written.
class AttentionLayout : public Variables {
public:
  /// What the kernel's rows are.
  enum class Rows : std::uint8_t { Queries, Keys };

  /// The order of the sums. Given the same, both layouts compute the same bits, as long as all
  /// values are finite.
  struct Order {
    /// A softmax, and at most a dot product, is split into this many interleaved partial sums.
    int softmaxParts, dotParts;
    /// Whether a dot product's sums take bf16 columns in pairs. A shift of a pair gives its even
    /// column as a float, and a mask the odd one.
    bool readsTwoColumns = false;
  };

  /// Column `(step * parts + part) * planes + plane` of a head goes into the partial sum `part`.
  struct DotSplit {
    int planes, parts, steps;
  };

  Halide::Var innerBlock{"inner_block"}, part{"part"};
  /// The inner loop, which stops after a row's last block of inner tokens.
  Halide::RDom visible;

protected:
  /// `sequences` is the side of the kernel's rows.
  AttentionLayout(AttendingOpInterface op, Interface &interface, Order order, Rows rows,
                  mlir::Value sequences);

  /// For heads of `width` in `matrix`, which has the inner tokens' rows.
  [[nodiscard]] DotSplit splitOf(mlir::Value matrix, int width) const;
  /// A field of the span that lists, for the row `at`, the tokens on the side of `matrix`.
  Halide::Expr span(mlir::Value matrix, size_t field, const Halide::Expr &at);
  /// The first inner token that the row at `rowPosition` is paired with. Only a query's window
  /// makes it more than 0. Keys keep their indices, so a window changes the order of no sum.
  [[nodiscard]] Halide::Expr oldestSeenFrom(const Halide::Expr &rowPosition) const;
  /// Limits `loop` to the values of `index` from `first` up to `end`.
  static void limit(Halide::RDom &loop, const Halide::Expr &index, const Halide::Expr &first,
                    const Halide::Expr &end);
  /// The operand whose rows are the inner tokens.
  mlir::Value innerOperand();
  /// The row, or the slot, of the current row's inner token `index`.
  Halide::Expr innerRow(const Halide::Expr &index);

  // These are of the current pair, for the head `block`.
  Halide::Expr apply(mlir::Region &region);
  /// The score. If the two are no pair, it is so low that the softmax gives it no weight.
  Halide::Expr maskedLogit();
  /// Its weight in the softmax, from the statistics that the queries' gradient has left.
  Halide::Expr softmaxWeight(mlir::Value peak, mlir::Value total);
  /// `x` after dropout.
  Halide::Expr dropped(const Halide::Expr &x);
  /// The query's element of a matrix with a column for each head.
  Halide::Expr statistic(mlir::Value matrix);

  AttendingOpInterface op;
  Interface &interface;
  Order order;
  Rows rows;
  mlir::Value sequences;
  int heads, headsPerGroup, maxLength, window;
  /// Of the current row: its position; and its inner tokens, which are from `oldest` up to `count`.
  Halide::Expr position, oldest, count;

  /// The current pair, which the layout says in terms of `lane` and `visible`.
  struct {
    Halide::Expr row, position;
    /// Which inner token it is. In the last block, that may be past the last.
    Halide::Expr index;
    /// Whether the query sees the key.
    Halide::Expr exists;
    /// query . key
    Halide::Expr dot;
  } pair;

private:
  Halide::Expr currentQuery();
  Halide::Expr queryPosition();
  [[nodiscard]] Halide::Expr keyPosition() const;
  Halide::Expr boundedScore();

  /// The tokens at the start of the row's list that are not inner tokens.
  Halide::Expr skipped;
};

} // namespace heddle
