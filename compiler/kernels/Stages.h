// What the algorithms have in common. Each kind of kernel is a struct of Halide stages with no
// schedule, which a file of compiler/schedules is then handed.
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
/// The same for loops over `rows` that come to each `row` once, where the value is `heavy`.
Store store(Interface &interface, const Variables &vars, const Halide::Expr &heavy,
            const Halide::RDom &rows, const Halide::Expr &row, int width, int blocks);

/// A reduction of each row in two steps, so that the order of a sum is part of the algorithm.
struct RowReduction {
  /// Over (lane, ...): each lane reduces its element of every block.
  Halide::Func lanes;
  Halide::RDom blocks;
  /// Over (...): the lanes, reduced.
  Halide::Func total;
  Halide::RDom across;
};

/// Reduces `element`, an expression in `lane`, `outer` and `blocks`, over those and `width` lanes.
RowReduction reduceRow(Reduction kind, const Halide::Var &lane, int width,
                       const std::vector<Halide::Var> &outer, const Halide::RDom &blocks,
                       const Halide::Expr &element);
/// The value that changes no reduction of `kind`. It is finite, as fast-math demands.
Halide::Expr identityOf(Reduction kind);
Halide::Expr combine(Reduction kind, const Halide::Expr &a, const Halide::Expr &b);

} // namespace heddle
