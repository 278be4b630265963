#include "dialect/reference/Semantics.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <numeric>

using namespace mlir;

namespace heddle::reference {

Batch Batch::of(const std::vector<std::vector<int>> &sources,
                const std::vector<std::vector<int>> &targets) {
  Batch batch;
  for (size_t pair = 0; pair < std::max(sources.size(), targets.size()); pair++) {
    std::array<std::vector<int>, 2> keys;
    const auto add = [&](std::vector<Token> &rows, const std::vector<int> &ids,
                         std::vector<int> &ownKeys) {
      ownKeys.resize(ids.size());
      std::iota(ownKeys.begin(), ownKeys.end(), rows.size());
      for (const auto [position, id] : llvm::enumerate(ids))
        rows.push_back({.id = id,
                        .position = static_cast<int>(position),
                        .slot = ownKeys[position],
                        .keys = keys});
    };
    if (pair < sources.size())
      add(batch.source, sources[pair], keys[0]);
    if (pair < targets.size())
      add(batch.target, targets[pair], keys[1]);
  }
  return batch;
}

/// One call of one function.
class Interpreter::Frame : public Values {
public:
  using Results = SmallVector<std::shared_ptr<Matrix>>;

  Frame(Interpreter &interpreter, const Batch &batch) : interpreter(interpreter), batch(batch) {}

  const Matrix &operator[](Value tensor) const override { return *values.at(tensor); }

  const std::vector<Token> &tokens(Value sequences) const override {
    return cast<SequencesType>(sequences.getType()).getSide() == Domain::Source ? batch.source
                                                                                : batch.target;
  }

  Results run(StringRef name, const Results &arguments) {
    Block &body = interpreter.module.lookupSymbol<func::FuncOp>(name).front();
    bind(body.getArguments(), arguments);
    for (Operation &op : body.without_terminator()) {
      bind(op.getResults(), execute(&op));
      // A model's parameters need not all be in memory at once.
      for (const Value operand : op.getOperands())
        if (llvm::all_equal(operand.getUsers()))
          values.erase(operand);
    }
    return lookup(body.getTerminator()->getOperands());
  }

private:
  void bind(ValueRange names, const Results &results) {
    for (auto [name, result] : llvm::zip(names, results))
      values[name] = result;
  }

  Results lookup(ValueRange names) const {
    return llvm::map_to_vector(names, [&](Value name) { return values.lookup(name); });
  }

  static Results share(Matrix matrix) { return {std::make_shared<Matrix>(std::move(matrix))}; }
  static Results share(std::vector<Matrix> matrices) {
    Results results;
    for (Matrix &matrix : matrices)
      results.append(share(std::move(matrix)));
    return results;
  }

  Results execute(Operation *op) {
    return TypeSwitch<Operation *, Results>(op)
        .Case<TokensOp, PositionsOp, EmbedOp, MapOp, GenerateOp, ReduceOp, SliceOp, ConcatOp,
              TransposeOp, LinearOp, QuantizeOp, AttentionOp>(
            [&](auto op) { return share(evaluate(op, *this)); })
        .Case([&](CandidatesOp op) { return share(evaluate(op, *this, batch.candidates)); })
        .Case<DropoutOp, PackOp>([&](auto op) { return lookup(op->getOperands()); })
        .Case<ParameterOp, PreparedOp, CacheOp, AppendOp>([&](auto op) { return access(op); })
        .Case([&](func::CallOp op) {
          return Frame(interpreter, batch).run(op.getCallee(), lookup(op.getOperands()));
        });
  }

  Results access(ParameterOp op) const {
    Matrix parameter(heightOf(op.getType()), widthOf(op.getType()));
    parameter.elements = interpreter.weights(op.getName().str());
    return share(std::move(parameter));
  }

  Results access(PreparedOp op) const {
    if (interpreter.prepared.empty())
      interpreter.prepared = interpreter.run("prepare");
    return share(interpreter.prepared.at(op.getIndex()));
  }

  Results access(CacheOp op) const {
    const auto empty = std::make_shared<Matrix>(0, widthOf(op.getType()));
    return {interpreter.caches.try_emplace(op.getIndex(), empty).first->second};
  }

  Results access(AppendOp op) const {
    Matrix &cache = *values.at(op.getCache());
    for (const auto [row, token] : llvm::enumerate(tokens(op.getSequences()))) {
      cache.height = std::max<int64_t>(cache.height, token.slot + 1);
      cache.elements.resize(cache.height * cache.width);
      llvm::copy((*this)[op.getInput()].row(row), &cache(token.slot, 0));
    }
    return {values.at(op.getCache())};
  }

  Interpreter &interpreter;
  const Batch &batch;
  DenseMap<Value, std::shared_ptr<Matrix>> values;
};

std::vector<Matrix> Interpreter::run(StringRef function, const Batch &batch) {
  std::vector<Matrix> results;
  Frame::Results shared = Frame(*this, batch).run(function, {});
  for (auto &result : shared) {
    results.push_back(*result);
    result.reset();
  }
  return results;
}

} // namespace heddle::reference
