// What each kind of kernel computes, as Halide stages with no schedule. A schedule is handed one of
// these structs.
#pragma once

#include "compiler/kernels/Interface.h"
#include "dialect/ops/Ops.h"

namespace heddle {

/// The pure variables of all stages. Column `block * width + lane` is (lane, block), so that no
/// index needs a division.
struct Variables {
  Halide::Var column{"column"}, lane{"lane"}, block{"block"}, row{"row"};
};

/// The op that decides a kernel's algorithm, or null if it is a row kernel.
mlir::Operation *heavyOpOf(mlir::func::FuncOp kernel);

/// The pure definition of a Func that its update gives `values`.
Halide::Tuple undefLike(const Halide::Tuple &values);

/// The end of a kernel around a heavy op: its epilogue, written to the rows of the results or to
/// their slots of a cache. The stores are the update of `output`, over (lane, block, rows).
struct Store {
  Halide::Func output;
  Halide::RDom rows;
  int width, blocks;
};

/// Completes a kernel from `heavy`, the value of its heavy op over (lane, block, row).
Store store(Interface &interface, const Variables &vars, const Halide::Func &heavy, int width,
            int blocks);

struct LinearKernel : Variables {
  /// Ways to write a product of bytes. All have the same result.
  enum class Bytes : std::uint8_t {
    Plain,
    Signed,    ///< With a signed input, for a machine that cannot mix signs.
    TwoGroups, ///< Two groups in each step, for a machine that can add them at 16 bits.
  };

  LinearKernel(LinearOp op, Interface &interface, Bytes bytes);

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
  /// Over (lane, block): each output's weights, summed. Defined only for an input of signed bytes.
  Halide::Func weightSum;
  /// The elements of a group, and the steps, which take one group each or two.
  Halide::RDom k;
  int group, steps, columns;
  Store result;
};

/// A reduction of each row in two steps, so that the order of a sum is part of the algorithm.
struct Fold {
  /// Over (lane, ...): each lane folds its element of every block.
  Halide::Func lanes;
  Halide::RDom blocks;
  /// Over (...): the lanes, folded.
  Halide::Func total;
  Halide::RDom across;
};

/// Folds `element`, an expression in `lane`, `outer` and `blocks`, over those and `width` lanes.
Fold fold(Reduction kind, const Halide::Var &lane, int width, const std::vector<Halide::Var> &outer,
          const Halide::RDom &blocks, const Halide::Expr &element);
/// The value that changes no reduction of `kind`. It is finite, as fast-math demands.
Halide::Expr identityOf(Reduction kind);

/// Maps, reductions and the other ops that work on one row at a time.
struct RowKernel : Variables {
  explicit RowKernel(Interface &interface);

  struct Stage {
    /// Over (column, row), for all columns up to `extent`, which takes in the padding.
    Halide::Func func;
    int extent;
  };
  /// Values that are cheaper to keep for the length of a row than to compute at each use.
  std::vector<Stage> kept;
  std::vector<Fold> folds;
  std::vector<Stage> outputs;
};

/// A copy of rows to other places: an append that is no heavy op's epilogue, or a shift.
struct AppendKernel : Variables {
  AppendKernel(AppendOp op, Interface &interface);
  AppendKernel(ShiftOp op, Interface &interface);

  Store result;
};

/// The first row of each sequence goes through all of it, and the other rows have nothing to do.
struct ScanKernel : Variables {
  ScanKernel(ScanOp op, Interface &interface);

  /// Its update is over (lane, block, steps, rows), of which only `steps` must run in order.
  Halide::Func output;
  Halide::RVar steps, rows;
};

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
  Fold peak, total;
  Halide::Func scores, tokens;
};

} // namespace heddle
