#pragma once

#include "compiler/target/Signature.h"

#include <Halide.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace heddle {

/// A kernel's arguments as Halide sees them. Algorithms read and write through it, and it records
/// the signature that they come to need.
class Interface {
public:
  /// Unless the machine `prefetches`, `prefetch` is a plain zero.
  Interface(mlir::func::FuncOp kernel, bool prefetches);

  /// What Halide calls an operand.
  static std::string nameOf(mlir::Value operand) {
    return "operand" + std::to_string(llvm::cast<mlir::BlockArgument>(operand).getArgNumber());
  }

  /// The number of rows to compute.
  Halide::Expr rows;
  /// The number of candidates that the caller wants.
  const Halide::Param<int32_t> candidates{"candidates"};
  /// Not 0 if it wants their log-probabilities too.
  const Halide::Param<int32_t> scored{"scored"};

  /// The number of rows that a value of `type` has in this call.
  Halide::Expr rowsOf(mlir::Type type);
  /// An operand that is a single integer.
  Halide::Expr scalar(mlir::Value operand);
  Halide::Expr setting(mlir::Value settings, Setting which);
  /// One element of an operand, in any layout. A single row or column is broadcast.
  Halide::Expr load(mlir::Value operand, const Halide::Expr &column, const Halide::Expr &row);
  /// An operand that is not packed, as (column, row), padding included.
  Halide::ImageParam matrix(mlir::Value operand);
  /// A packed operand, as (column in the panel x group, k / group, panel).
  Halide::ImageParam panels(mlir::Value operand);
  /// A zero that fetches `count` elements of a row into the cache. Halide's own directive could
  /// only take the bounding box of rows that come from a table. A vectorised stage fetches once
  /// for each vector, for its first lane.
  Halide::Expr prefetch(mlir::Value operand, const Halide::Expr &column, int count,
                        const Halide::Expr &row);
  /// A field of a row's `heddle_row`, given by its `offsetof`.
  Halide::Expr field(mlir::Value sequences, size_t offset, const Halide::Expr &row);
  /// An entry of the lists that rows point to.
  Halide::Expr entry(mlir::Value sequences, const Halide::Expr &index);

  /// Makes the values of `func`, over (column, row), the kernel's `results`, which are alike.
  void output(mlir::ValueRange results, const Halide::Func &func);
  /// The same for a `func` over (column in a block, block, row), with `count` blocks of `width`.
  void outputInBlocks(mlir::ValueRange results, const Halide::Func &func, int width, int count);
  /// The same for a packed result, as in `panels`, or with each group in one word.
  void outputPanels(mlir::Value result, const Halide::Func &func);

  /// Promises that `row` is one of the rows of `type`, which the runtime's tables see to.
  Halide::Expr within(mlir::Type type, const Halide::Expr &row);

  [[nodiscard]] mlir::func::FuncOp function() const { return kernel; }
  [[nodiscard]] Halide::Pipeline pipeline() const { return {outputs}; }
  [[nodiscard]] std::vector<Halide::Argument> arguments() const;
  [[nodiscard]] Signature signature() const;

private:
  Halide::ImageParam input(mlir::Value operand, Halide::Type type,
                           const std::vector<Dimension> &dimensions);
  void output(mlir::ValueRange results, const Halide::Func &func,
              const std::vector<Dimension> &dimensions);
  Halide::ImageParam table(mlir::Value sequences);
  Halide::Expr expressionOf(Size size);

  mlir::func::FuncOp kernel;
  bool prefetches;
  /// By domain.
  std::vector<Halide::Param<int32_t>> rowCounts;
  /// By operand.
  std::map<unsigned, Halide::Param<int32_t>> scalars;
  std::vector<Halide::ImageParam> inputs;
  std::vector<Halide::Func> outputs;
  std::vector<BufferArgument> inputArguments, outputArguments;
};

} // namespace heddle
