// The choice of tokens is pushed from the logits back to the parameters:
//
//   columns(map(x, bias))  ->  map(columns(x), columns(bias))
//   columns(linear(x, w))  ->  linear(x, rows(w))
//   rows(transpose(w))     ->  transpose(columns(w))
//   rows(parameter "w")    ->  parameter "w.kept_rows"
//
// Nothing is changed in place, so a table that is tied to an embedding stays whole for that.
#include "frontend/tuning/TrimOutputLayer.h"

#include "dialect/ir/Diagnostics.h"
#include "dialect/ir/ModelInfo.h"
#include "dialect/ops/Functions.h"
#include "dialect/ops/Ops.h"
#include "runtime/support/Error.h"

#include <mlir/Transforms/RegionUtils.h>

namespace heddle {
namespace {

/// Which dimension of a matrix has an entry for each token.
enum class TokenAxis : std::uint8_t { Rows, Columns };

/// A parameter that is made of the kept rows or columns of another.
struct Excerpt {
  std::string original;
  TokenAxis axis;
  /// Of the original.
  int64_t height, width;
};
using Excerpts = std::map<std::string, Excerpt>;

/// A name in the scope of the original is matched by the same patterns of `ModelInfo::exact`.
std::string excerptName(const std::string &original, TokenAxis axis) {
  return original + (axis == TokenAxis::Rows ? ".kept_rows" : ".kept_columns");
}

class TokenSelector {
public:
  explicit TokenSelector(int64_t keptCount) : keptCount(keptCount) {}

  /// The kept rows or columns of `value`.
  mlir::Value select(mlir::Value value, TokenAxis axis) {
    const bool isBroadcast =
        (axis == TokenAxis::Rows ? heightOf(value.getType()) : widthOf(value)) == 1;
    if (isBroadcast)
      return value;
    const std::pair key(value, axis);
    if (!selected.contains(key)) {
      const mlir::Value result = recompute(value, axis);
      selected[key] = result;
    }
    return selected.at(key);
  }

  Excerpts excerpts;

private:
  /// The operands that give the kept part of the result of `op`.
  llvm::SmallVector<mlir::Value> selectOperands(mlir::Operation *op, TokenAxis axis) {
    if (auto linear = mlir::dyn_cast<LinearOp>(op)) {
      if (axis == TokenAxis::Rows)
        return {select(linear.getInput(), axis), linear.getWeight()};
      return {linear.getInput(), select(linear.getWeight(), TokenAxis::Rows)};
    }
    if (auto transpose = mlir::dyn_cast<TransposeOp>(op))
      return {select(transpose.getInput(),
                     axis == TokenAxis::Rows ? TokenAxis::Columns : TokenAxis::Rows)};
    const bool worksByRow = axis == TokenAxis::Rows && mlir::isa<ReduceOp, SliceOp, ConcatOp>(op);
    if (!mlir::isa<ParameterOp, MapOp, DropoutOp>(op) && !worksByRow)
      throw Error("{}: --vocabulary-from cannot leave tokens out of this {}; it needs logits that "
                  "come from a product with parameters, and elementwise arithmetic",
                  sourceLine(op->getLoc()), op->getName().stripDialect().str());
    return llvm::map_to_vector(op->getOperands(),
                               [&](mlir::Value operand) { return select(operand, axis); });
  }

  mlir::Value recompute(mlir::Value value, TokenAxis axis) {
    mlir::Operation *op = value.getDefiningOp();
    const llvm::SmallVector<mlir::Value> operands = selectOperands(op, axis);
    mlir::Operation *copy = mlir::OpBuilder(op).clone(*op);
    copy->setOperands(operands);

    const auto type = mlir::cast<mlir::RankedTensorType>(value.getType());
    llvm::SmallVector<int64_t> shape(type.getShape());
    (axis == TokenAxis::Rows ? shape.front() : shape.back()) = keptCount;
    copy->getResult(0).setType(type.clone(shape));

    if (auto parameter = mlir::dyn_cast<ParameterOp>(copy)) {
      const std::string original = parameter.getName().str(), name = excerptName(original, axis);
      excerpts[name] = {original, axis, heightOf(type), widthOf(type)};
      parameter.setName(name);
    }
    return copy->getResult(0);
  }

  int64_t keptCount;
  llvm::DenseMap<std::pair<mlir::Value, TokenAxis>, mlir::Value> selected;
};

/// Reads as `Weights` does, a row of the original at a time.
std::vector<float> readExcerpt(const Weights &weights, const Excerpt &excerpt,
                               const runtime::Sequence &tokens, int64_t first, int64_t count) {
  const bool byRows = excerpt.axis == TokenAxis::Rows;
  const int64_t height = byRows ? std::ssize(tokens) : excerpt.height;
  const int64_t width = byRows ? excerpt.width : std::ssize(tokens);
  const int64_t end = first + std::min(count, (height * width) - first);
  std::vector<float> values, whole;
  values.reserve(end - first);
  for (int64_t element = first; element < end; ++element) {
    const int64_t row = element / width, column = element % width;
    if (column == 0 || element == first)
      whole =
          weights(excerpt.original, (byRows ? tokens[row] : row) * excerpt.width, excerpt.width);
    values.push_back(whole[byRows ? column : tokens[column]]);
  }
  return values;
}

/// Ties the excerpts as their originals are tied, so that each goes by all of their names.
void tieExcerpts(ModelInfo &info, const Excerpts &excerpts) {
  std::vector<std::vector<std::string>> groups;
  for (const Excerpt &excerpt : llvm::make_second_range(excerpts))
    for (const std::vector<std::string> &group : info.tied)
      if (llvm::is_contained(group, excerpt.original))
        llvm::transform(group, std::back_inserter(groups.emplace_back()),
                        [&](const std::string &name) { return excerptName(name, excerpt.axis); });
  llvm::append_range(info.tied, groups);
}

} // namespace

void trimOutputLayer(LoadedModel &model, const runtime::Sequence &tokens) {
  mlir::func::FuncOp forward = findForward(*model.module);
  mlir::Operation *end = forward.front().getTerminator();
  TokenSelector selector(std::ssize(tokens));
  end->setOperand(0, selector.select(end->getOperand(0), TokenAxis::Columns));
  mlir::IRRewriter rewriter(forward);
  forward.setType(rewriter.getFunctionType(forward.getArgumentTypes(), end->getOperandTypes()));
  (void)mlir::runRegionDCE(rewriter, forward.getBody());

  ModelInfo info = ModelInfo::read(*model.module);
  info.outputTokens = tokens;
  tieExcerpts(info, selector.excerpts);
  info.write(*model.module);

  model.weights =
      Weights([whole = std::move(model.weights), excerpts = std::move(selector.excerpts),
               tokens](const std::string &name, int64_t first, int64_t count) {
        const auto excerpt = excerpts.find(name);
        return excerpt == excerpts.end()
                   ? whole(name, first, count)
                   : readExcerpt(whole, excerpt->second, tokens, first, count);
      });
}

} // namespace heddle
