#pragma once

#include "compiler/kernels/Algorithms.h"

namespace heddle {

/// Defines a Func over (column, row) for each result of each op of a row kernel.
class RowTranslator {
public:
  RowTranslator(RowKernel &kernel, Interface &interface)
      : kernel(kernel), interface(interface), column(kernel.column), row(kernel.row) {}

  void define(mlir::Operation &op);
  /// Column `c` of the current row of `value`, which is an operand or has been defined.
  Halide::Expr at(mlir::Value value, const Halide::Expr &c);

private:
  /// A function of the column, in the current row.
  using Element = llvm::function_ref<Halide::Expr(const Halide::Expr &)>;

  void define(mlir::Value result, const Halide::Expr &element);
  /// Computes `element` once for each of the columns of `shape`.
  Halide::Func keep(const std::string &name, mlir::Type shape, const Halide::Expr &element);
  Halide::Expr reduce(Reduction kind, int64_t width, Element element);

  // Rows.cpp
  Halide::Expr elementOf(TokensOp op);
  Halide::Expr elementOf(PositionsOp op);
  Halide::Expr elementOf(EmbedOp op);
  Halide::Expr elementOf(ReduceOp op);
  Halide::Expr elementOf(SliceOp op);
  Halide::Expr elementOf(PadOp op);
  Halide::Expr elementOf(ConcatOp op);
  void defineResults(NarrowOp op);

  // Constants.cpp
  Halide::Expr elementOf(GenerateOp op);
  Halide::Expr elementOf(TransposeOp op);
  Halide::Expr elementOf(LinearOp op);
  void defineResults(QuantizeOp op);

  // Loss.cpp
  void defineResults(CrossEntropyOp op);
  void defineResults(ClipOp op);

  RowKernel &kernel;
  Interface &interface;
  Halide::Var column, row;
  llvm::DenseMap<mlir::Value, Halide::Func> funcs;
};

} // namespace heddle
