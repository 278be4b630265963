#include "compiler/host/WeightImage.h"

#include "compiler/host/RowBlocks.h"
#include "compiler/target/Layout.h"
#include "compiler/transforms/MemoryPlan.h"
#include "dialect/ir/Diagnostics.h"
#include "dialect/ops/Functions.h"
#include "dialect/reference/Interpreter.h"
#include "runtime/support/Error.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <cmath>
#include <cstring>

namespace heddle {
namespace {

using mlir::Operation;
using mlir::Value;
using reference::Matrix;

template <class Element>
std::string layOutAs(const Matrix &matrix, mlir::Type type) {
  // Row-major is the packed layout with panels of one row.
  const PackedAttr packing = packingOf(type);
  const int64_t panel = packing ? packing.getPanel() : 1, group = packing ? packing.getGroup() : 1;
  const int64_t pitch = pitchOf(type);
  std::string bytes(llvm::alignTo(matrix.height, panel) * rowBytesOf(type), '\0');
  for (int64_t n = 0; n < matrix.height; n++) {
    const int64_t start = n / panel * panel * pitch + n % panel * group;
    for (int64_t first = 0; first < matrix.width; first += group) {
      for (int64_t k = 0; k < std::min(group, matrix.width - first); k++) {
        const auto element = static_cast<Element>(matrix(n, first + k));
        std::memcpy(&bytes[(start + first * panel + k) * sizeof element], &element, sizeof element);
      }
    }
  }
  return bytes;
}

/// A multiplier with which `heddle.quantize_i4` may have made `block`. Any that fits will do.
float multiplierOf(std::span<const float> block) {
  for (int size = QuantizeI4Op::largestMultiplier; size > 0; size--) {
    for (const auto multiplier : {static_cast<float>(size), static_cast<float>(-size)}) {
      if (std::ranges::all_of(block, [&](float value) {
            const auto integer = static_cast<int>(value / multiplier);
            return static_cast<float>(integer) * multiplier == value &&
                   integer >= QuantizeI4Op::lowest && integer <= QuantizeI4Op::highest;
          }))
        return multiplier;
    }
  }
  throw Error("internal error: a block of weights is no multiple of 4-bit integers");
}

std::string layOutWithMultipliers(const Matrix &matrix, mlir::Type type) {
  using namespace int4_layout;
  constexpr int length = QuantizeI4Op::block;
  const int64_t blocks = matrix.width / length;
  std::string bytes(llvm::alignTo(matrix.height, blockWidth) * rowBytesOf(type), '\0');
  for (int64_t n = 0; n < matrix.height; n++) {
    const auto output = static_cast<int>(n % blockWidth);
    for (int64_t block = 0; block < blocks; block++) {
      char *stored = &bytes[(n / blockWidth * blocks + block) * blockBytes];
      const auto values = matrix.row(n).subspan(block * length, length);
      const float multiplier = multiplierOf(values);
      stored[firstMultiplier + output] = static_cast<int8_t>(multiplier);
      for (int k = 0; k < length; k++) {
        const int nibble = static_cast<int>(values[k] / multiplier) + bias;
        char &both = stored[byteOf(output * group + k % group, k / group)];
        both = static_cast<char>(both | nibble << (k / group % 2 * 4));
      }
    }
  }
  return bytes;
}

int64_t resultHeightOf(Operation *op) { return heightOf(op->getResult(0).getType()); }

/// Runs `@prepare` in stages, on the reference interpreter. A stage is either one op that needs
/// whole matrices, such as a transpose, or connected ops that work by row, such as quantising and
/// packing. Those run together on one block of rows after another. A whole matrix is kept only
/// while a later stage needs it, and never for a parameter, which each stage reads for itself.
class Preparation {
public:
  Preparation(mlir::ModuleOp module, const Weights &weights, const ImageSink &sink)
      : body(findFunction(module, Role::Prepare).front()), weights(weights), sink(sink),
        interpreter(module, weights) {
    const auto places = weightOffsets(module);
    for (const auto [constant, offset] : llvm::zip(body.getTerminator()->getOperands(), places))
      offsets[constant] = offset;
    formStages();
  }

  void run() {
    const mlir::OperandRange constants = body.getTerminator()->getOperands();
    const auto total = static_cast<int>(constants.size());
    for (const auto [done, constant] : llvm::enumerate(constants)) {
      sink.progress(static_cast<int>(done), total);
      runStageOf(constant.getDefiningOp());
    }
    sink.progress(total, total);
  }

private:
  using Shared = std::shared_ptr<Matrix>;
  using Stage = llvm::SmallVector<Operation *>;

  /// The inputs of `op` that other ops compute.
  static llvm::SmallVector<Value> computedInputsOf(Operation *op) {
    return llvm::filter_to_vector(inputsOf(op),
                                  [](Value x) { return !x.getDefiningOp<ParameterOp>(); });
  }

  /// An op's level counts the whole matrices that it must wait for, one after another. Only ops of
  /// one level share a stage, so no stage waits for itself.
  void formStages() {
    llvm::DenseMap<Operation *, int> levels;
    for (Operation &op : body.without_terminator()) {
      int level = 0;
      for (const Value input : computedInputsOf(&op)) {
        const bool flows = worksByRow(input.getDefiningOp()) && readsByRow(&op, input);
        level = std::max(level, levels.at(input.getDefiningOp()) + (flows ? 0 : 1));
      }
      levels[&op] = level;
      connected.insert(&op);
      for (const Value input : computedInputsOf(&op))
        if (levels.at(input.getDefiningOp()) == level)
          connected.unionSets(input.getDefiningOp(), &op);
    }
    for (Operation &op : body.without_terminator())
      pending[connected.getLeaderValue(&op)].push_back(&op);
  }

  /// Runs the stage that `member` is in, after those that it needs, unless it has run already.
  void runStageOf(Operation *member) {
    Operation *leader = connected.getLeaderValue(member);
    if (!pending.contains(leader))
      return;
    const Stage stage = pending.at(leader);
    for (Operation *op : stage)
      for (const Value input : computedInputsOf(op))
        if (!connected.isEquivalent(input.getDefiningOp(), op))
          runStageOf(input.getDefiningOp());

    pending.erase(leader);
    if (worksByRow(leader))
      runInBlocks(stage);
    else
      runWhole(leader);
    for (Operation *op : stage)
      for (const Value input : computedInputsOf(op))
        if (!isAwaited(input))
          kept.erase(input);
  }

  /// Whether a stage that has not begun reads `value`.
  [[nodiscard]] bool isAwaited(Value value) const {
    return llvm::any_of(value.getUsers(), [&](Operation *user) {
      Operation *op = body.findAncestorOpInBlock(*user);
      return op != body.getTerminator() && pending.contains(connected.getLeaderValue(op));
    });
  }

  void runWhole(Operation *op) {
    const auto inputs = llvm::map_to_vector(inputsOf(op), [&](Value x) { return whole(x); });
    const auto matrices = interpreter.apply(op, inputs);
    for (const auto [result, matrix] : llvm::zip(op->getResults(), matrices)) {
      write(result, *matrix, 0);
      if (isAwaited(result))
        kept[result] = matrix;
    }
  }

  void runInBlocks(const Stage &stage) {
    const int64_t height = resultHeightOf(stage.front());
    int64_t rowFloats = 0;
    for (Operation *op : stage) {
      for (const Value input : op->getOperands())
        rowFloats += widthOf(input);
      for (const Value result : op->getResults()) {
        rowFloats += widthOf(result);
        if (!mlir::isa<ParameterOp>(op) && isAwaited(result))
          kept[result] = std::make_shared<Matrix>(height, widthOf(result));
      }
    }
    forEachRowBlock(height, rowFloats, [&](RowRange rows) { runBlock(stage, rows); });
  }

  /// Several threads run this at once. Each changes only its own rows of the matrices in `kept`.
  void runBlock(const Stage &stage, RowRange rows) {
    llvm::DenseMap<Value, Shared> block;
    for (Operation *op : stage) {
      if (auto parameter = mlir::dyn_cast<ParameterOp>(op)) {
        write(parameter, *part(parameter, rows), rows.first);
        continue;
      }
      const auto inputs = llvm::map_to_vector(inputsOf(op), [&](Value input) {
        Shared &matrix = block[input];
        if (!matrix)
          matrix = readsByRow(op, input) ? part(input, rows) : whole(input);
        return matrix;
      });
      const auto matrices = interpreter.apply(op, inputs);
      for (const auto [result, matrix] : llvm::zip(op->getResults(), matrices)) {
        block[result] = matrix;
        write(result, *matrix, rows.first);
        if (const Shared all = kept.lookup(result))
          llvm::copy(matrix->elements, &(*all)(rows.first, 0));
      }
    }
  }

  /// Some rows of a parameter, or of the result of an earlier stage.
  [[nodiscard]] Shared part(Value value, RowRange rows) const {
    if (auto parameter = value.getDefiningOp<ParameterOp>())
      return std::make_shared<Matrix>(
          readRows(weights, parameter.getName().str(), value.getType(), rows));
    const Matrix &all = *kept.at(value);
    return std::make_shared<Matrix>(Matrix::of(
        rows.count, all.width, [&](int64_t r, int64_t c) { return all(rows.first + r, c); }));
  }

  [[nodiscard]] Shared whole(Value value) const {
    return kept.contains(value) ? kept.at(value) : part(value, {0, heightOf(value.getType())});
  }

  /// Writes the rows of `value` from `firstRow` on, if it is one of the function's results.
  void write(Value value, const Matrix &rows, int64_t firstRow) const {
    if (!offsets.contains(value))
      return;
    if (!llvm::all_of(rows.elements, [](float x) { return std::isfinite(x); }))
      throw Error("{}: this constant of {} has elements that are not finite",
                  sourceLine(value.getLoc()), heddle::describe(value.getType()));
    sink.write(offsets.at(value) + firstRow * rowBytesOf(value.getType()),
               layOut(rows, value.getType()));
  }

  mlir::Block &body;
  const Weights &weights;
  const ImageSink &sink;
  reference::Interpreter interpreter;
  /// Where each of the function's results lies in the image.
  llvm::DenseMap<Value, int64_t> offsets;
  /// The ops of a stage are one class, whose leader stands for the stage.
  llvm::EquivalenceClasses<Operation *> connected;
  /// The stages that have not begun, by their leaders.
  llvm::DenseMap<Operation *, Stage> pending;
  llvm::DenseMap<Value, Shared> kept;
};

} // namespace

std::string layOut(const Matrix &rows, mlir::Type type) {
  const mlir::Type element = cast<mlir::ShapedType>(type).getElementType();
  if (hasMultipliers(type))
    return layOutWithMultipliers(rows, type);
  if (element.isF32())
    return layOutAs<float>(rows, type);
  if (element.isInteger(16))
    return layOutAs<int16_t>(rows, type);
  if (element.isInteger(8))
    return layOutAs<int8_t>(rows, type);
  throw Error("internal error: there is no encoding for a constant of {}", heddle::describe(type));
}

void writeWeightImage(mlir::ModuleOp module, const Weights &weights, const ImageSink &sink) {
  Preparation(module, weights, sink).run();
}

void writeValueImage(mlir::ModuleOp module, const Weights &weights, const ImageSink &sink) {
  const ImageLayout layout(module);
  const auto total = static_cast<int>(layout.parameters.size());
  int done = 0;
  for (const ImageLayout::Parameter &parameter : layout.parameters) {
    sink.progress(done++, total);
    const mlir::Type type = parameter.type;
    forEachRowBlock(heightOf(type), widthOf(type) + pitchOf(type), [&](RowRange rows) {
      sink.write(parameter.offset + rows.first * rowBytesOf(type),
                 layOut(readRows(weights, parameter.name, type, rows), type));
    });
  }
  sink.progress(total, total);
}

} // namespace heddle
