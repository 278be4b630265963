#include "compiler/probe/StreamedForward.h"

#include "compiler/host/RowBlocks.h"
#include "dialect/ops/Functions.h"
#include "dialect/reference/Semantics.h"

#include <llvm/ADT/SetVector.h>

namespace heddle {
namespace {

using mlir::Operation;
using mlir::Value;
using reference::Matrix;
using SharedMatrix = std::shared_ptr<Matrix>;

/// One column of a band of rows. Each lane has a sum of its own, in the order of the columns, so
/// any instruction set gets the same bits.
constexpr int64_t bandRows = 16;
using BandColumn = float __attribute__((vector_size(bandRows * sizeof(float))));

/// [bands, columns], with zeros after the last row.
std::vector<BandColumn> inBands(const Matrix &x) {
  std::vector<BandColumn> bands(llvm::divideCeil(x.height, bandRows) * x.width);
  for (int64_t r = 0; r < x.height; r++)
    for (int64_t k = 0; k < x.width; k++)
      bands[r / bandRows * x.width + k][r % bandRows] = x(r, k);
  return bands;
}

/// result[r, firstOutput + n] = sum over k of x[r, k] * weight[n, k], where `bands` holds x.
__attribute__((target_clones("avx512f", "avx2", "default"))) void
multiplyBands(const BandColumn *bands, const Matrix &weight, int64_t firstOutput, Matrix &result) {
  // A fused multiply-add would round differently on the machines that have one.
#pragma clang fp contract(off)
  constexpr int64_t tileOutputs = 4;
  for (int64_t top = 0; top < result.height; top += bandRows, bands += weight.width) {
    for (int64_t n = 0; n < weight.height; n += tileOutputs) {
      // A tile that passes the last output computes that one again.
      const auto output = [&](int64_t i) { return std::min(n + i, weight.height - 1); };
      const float *w0 = weight.row(output(0)).data(), *w1 = weight.row(output(1)).data();
      const float *w2 = weight.row(output(2)).data(), *w3 = weight.row(output(3)).data();
      BandColumn sum0 = {}, sum1 = {}, sum2 = {}, sum3 = {};
      for (int64_t k = 0; k < weight.width; k++) {
        sum0 += bands[k] * w0[k];
        sum1 += bands[k] * w1[k];
        sum2 += bands[k] * w2[k];
        sum3 += bands[k] * w3[k];
      }
      const BandColumn sums[tileOutputs] = {sum0, sum1, sum2, sum3};
      for (int64_t r = top; r < std::min(top + bandRows, result.height); r++)
        for (int64_t i = 0; i < tileOutputs; i++)
          result(r, firstOutput + output(i)) = sums[i][r - top];
    }
  }
}

/// Computes a module's constants when they are asked for, and by rows where their ops allow it.
class StreamedConstants {
public:
  StreamedConstants(reference::Interpreter &interpreter, const Weights &weights)
      : interpreter(interpreter), weights(weights) {}

  SharedMatrix whole(Value constant) {
    if (const SharedMatrix found = known.lookup(constant))
      return found;
    Operation *op = constant.getDefiningOp();
    if (worksByRow(op)) {
      const auto all = std::make_shared<Matrix>(heightOf(constant.getType()), widthOf(constant));
      forEachBlock(constant, [&](const Matrix &block, int64_t first) {
        llvm::copy(block.elements, &(*all)(first, 0));
      });
      return known[constant] = all;
    }
    const auto inputs = llvm::map_to_vector(inputsOf(op), [&](Value x) { return whole(x); });
    for (const auto [result, matrix] : llvm::zip(op->getResults(), interpreter.apply(op, inputs)))
      known[result] = matrix;
    return known.at(constant);
  }

  /// Calls `visit` from several threads, with each block of `constant` and its first row.
  void forEachBlock(Value constant, llvm::function_ref<void(const Matrix &, int64_t)> visit) {
    const int64_t height = heightOf(constant.getType());
    // Columns that arise on the way, such as a weight's scales, are gathered. Asking for them later
    // then does not take the weight through its ops again.
    llvm::DenseMap<Value, SharedMatrix> columns;
    int64_t rowFloats = widthOf(constant);
    for (Operation *op : prepareRows(constant)) {
      for (const Value result : op->getResults()) {
        rowFloats += widthOf(result);
        if (widthOf(result) == 1)
          columns[result] = std::make_shared<Matrix>(height, 1);
      }
    }
    forEachRowBlock(height, rowFloats, [&](RowRange range) {
      Block block;
      visit(*rows(constant, range, block), range.first);
      for (const auto &[value, column] : columns)
        llvm::copy(rows(value, range, block)->elements, &(*column)(range.first, 0));
    });
    known.insert(columns.begin(), columns.end());
  }

  /// The rows of `table` that a column of `indices` names.
  Matrix gather(Value table, const Matrix &indices) {
    prepareRows(table);
    Matrix result(indices.height, widthOf(table));
    for (int64_t r = 0; r < indices.height; r++) {
      Block block;
      const int64_t index = reference::indexInto(heightOf(table.getType()), indices(r, 0));
      llvm::copy(rows(table, {index, 1}, block)->elements, &result(r, 0));
    }
    return result;
  }

  /// Forgets all but single rows and columns, which take little room.
  void dropMatrices() {
    for (const Value constant : llvm::to_vector(known.keys()))
      if (heightOf(constant.getType()) > 1 && widthOf(constant) > 1)
        known.erase(constant);
  }

private:
  /// The same rows of several constants.
  using Block = llvm::DenseMap<Value, SharedMatrix>;

  /// Computes all that the rows of `constant` need whole, and returns the ops that remain.
  llvm::SetVector<Operation *> prepareRows(Value constant) {
    llvm::SetVector<Operation *> ops;
    const auto need = [&](Value value, bool byRow) {
      if (byRow && worksByRow(value.getDefiningOp()) && !known.contains(value))
        ops.insert(value.getDefiningOp());
      else
        whole(value);
    };
    need(constant, /*byRow=*/true);
    for (size_t done = 0; done < ops.size();) {
      Operation *op = ops[done++];
      for (const Value input : inputsOf(op))
        need(input, readsByRow(op, input));
    }
    return ops;
  }

  /// Several threads run this at once, after `prepareRows`.
  SharedMatrix rows(Value constant, RowRange range, Block &block) const {
    if (const SharedMatrix found = block.lookup(constant))
      return found;
    Operation *op = constant.getDefiningOp();
    if (const SharedMatrix all = known.lookup(constant)) {
      block[constant] =
          std::make_shared<Matrix>(Matrix::of(range.count, all->width, [&](int64_t r, int64_t c) {
            return (*all)(range.first + r, c);
          }));
    } else if (auto parameter = mlir::dyn_cast<ParameterOp>(op)) {
      block[constant] = std::make_shared<Matrix>(
          readRows(weights, parameter.getName().str(), constant.getType(), range));
    } else {
      const auto inputs = llvm::map_to_vector(inputsOf(op), [&](Value input) {
        return readsByRow(op, input) ? rows(input, range, block) : known.at(input);
      });
      for (const auto [result, matrix] : llvm::zip(op->getResults(), interpreter.apply(op, inputs)))
        block[result] = matrix;
    }
    return block.at(constant);
  }

  reference::Interpreter &interpreter;
  const Weights &weights;
  llvm::DenseMap<Value, SharedMatrix> known;
};

/// One run of `@forward`.
class StreamedPass {
public:
  StreamedPass(mlir::ModuleOp module, const Weights &weights, const reference::Batch &batch)
      : body(findForward(module).front()), batch(batch), interpreter(module, weights),
        constants(interpreter, weights) {}

  Matrix run(ActivationObserver observer) {
    llvm::DenseMap<Value, Operation *> lastReader;
    for (Operation &op : body)
      for (const Value input : inputsOf(&op))
        lastReader[input] = &op;

    for (Operation &op : body.without_terminator()) {
      if (!llvm::any_of(op.getResultTypes(), isActivation))
        continue;
      for (const auto [result, matrix] : llvm::zip(op.getResults(), execute(&op))) {
        if (observer)
          observer(result, *matrix);
        if (lastReader.contains(result))
          activations[result] = matrix;
      }
      for (const Value input : inputsOf(&op))
        if (lastReader.at(input) == &op)
          activations.erase(input);
      constants.dropMatrices();
    }
    return std::move(*activations.at(body.getTerminator()->getOperand(0)));
  }

private:
  llvm::SmallVector<SharedMatrix> execute(Operation *op) {
    if (auto linear = mlir::dyn_cast<LinearOp>(op))
      return {std::make_shared<Matrix>(
          multiply(*activations.at(linear.getInput()), linear.getWeight()))};
    if (auto embed = mlir::dyn_cast<EmbedOp>(op))
      return {std::make_shared<Matrix>(
          constants.gather(embed.getTable(), *activations.at(embed.getIndices())))};
    const auto inputs = llvm::map_to_vector(inputsOf(op), [&](Value input) {
      return isConstant(input.getType()) ? constants.whole(input) : activations.lookup(input);
    });
    return interpreter.apply(op, inputs, batch);
  }

  Matrix multiply(const Matrix &x, Value weight) {
    const std::vector<BandColumn> bands = inBands(x);
    Matrix result(x.height, heightOf(weight.getType()));
    constants.forEachBlock(weight, [&](const Matrix &block, int64_t first) {
      multiplyBands(bands.data(), block, first, result);
    });
    return result;
  }

  mlir::Block &body;
  const reference::Batch &batch;
  reference::Interpreter interpreter;
  StreamedConstants constants;
  llvm::DenseMap<Value, SharedMatrix> activations;
};

} // namespace

Matrix streamForward(mlir::ModuleOp module, const Weights &weights, const reference::Batch &batch,
                     ActivationObserver observer) {
  return StreamedPass(module, weights, batch).run(observer);
}

} // namespace heddle
