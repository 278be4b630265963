#include "dialect/ops/Functions.h"
#include "dialect/reference/Semantics.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <numeric>

using namespace mlir;

namespace heddle::reference {

Semantics::Semantics() {
  defineAttentionOps(*this);
  defineElementwiseOps(*this);
  defineLinearOps(*this);
  defineMatricesOps(*this);
  defineRecurrenceOps(*this);
  defineRoundingOps(*this);
  defineSoftmaxOps(*this);
  defineTrainingOps(*this);
}

std::vector<Matrix> Semantics::resultsOf(Operation *op, const Values &values) {
  static const Semantics all;
  return all.functions.at(op->getName().getTypeID())(op, values);
}

Batch Batch::of(const std::vector<std::vector<int>> &sources,
                const std::vector<std::vector<int>> &targets) {
  Batch batch;
  for (size_t pair = 0; pair < std::max(sources.size(), targets.size()); pair++) {
    const std::vector<int> none;
    const std::array ids = {pair < sources.size() ? sources[pair] : none,
                            pair < targets.size() ? targets[pair] : none};
    const std::array rows = {&batch.source, &batch.target};
    std::array<std::vector<int>, 2> keys;
    for (const auto [side, own] : llvm::enumerate(keys)) {
      own.resize(ids.at(side).size());
      std::iota(own.begin(), own.end(), rows.at(side)->size());
    }
    for (const auto [side, own] : llvm::enumerate(keys))
      for (const auto [position, id] : llvm::enumerate(ids.at(side)))
        rows.at(side)->push_back({.id = id,
                                  .position = static_cast<int>(position),
                                  .slot = own[position],
                                  .keys = keys});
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

  Results run(func::FuncOp function, const Results &arguments) {
    Block &body = function.front();
    bind(body.getArguments(), arguments);
    return run(body);
  }

  Results apply(Operation *op, const Results &inputs) {
    bind(inputsOf(op), inputs);
    return execute(op);
  }

private:
  Results run(Block &body) {
    for (Operation &op : body.without_terminator()) {
      const Results results = execute(&op);
      if (interpreter.observer)
        for (auto [name, result] : llvm::zip(op.getResults(), results))
          interpreter.observer(name, *result);
      bind(op.getResults(), results);
      // A model's parameters need not all be in memory at once.
      for (const Value operand : op.getOperands())
        if (llvm::all_equal(operand.getUsers()))
          values.erase(operand);
    }
    return lookup(body.getTerminator()->getOperands());
  }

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

  /// Moves the results of `op` to the operands that it overwrites, if it works in place.
  Results place(Operation *op, Results results) const {
    if (auto inPlace = dyn_cast<InPlaceOpInterface>(op)) {
      for (auto [index, result] : llvm::enumerate(results)) {
        const std::shared_ptr<Matrix> &memory = values.at(inPlace.getOverwritten(index));
        *memory = std::move(*result);
        result = memory;
      }
    }
    return results;
  }

  Results execute(Operation *op) {
    return TypeSwitch<Operation *, Results>(op)
        .Case([&](CandidatesOp op) { return share(evaluate(op, *this, batch.candidates)); })
        .Case<DropoutOp, PackOp>([&](auto op) { return lookup(op->getOperands()); })
        .Case<ParameterOp, PreparedOp, CacheOp, AppendOp, StateOp, SettingsOp, arith::ConstantOp>(
            [&](auto op) { return access(op); })
        .Case([&](BlocksOp op) { return run(*op.getBody()); })
        .Case([&](func::CallOp op) {
          return Frame(interpreter, batch).run(kernelOf(op), lookup(op.getOperands()));
        })
        .Default([&](Operation *) { return place(op, share(Semantics::resultsOf(op, *this))); });
  }

  static Results access(arith::ConstantOp site) {
    return share(Matrix::single(cast<IntegerAttr>(site.getValue()).getInt()));
  }

  Results access(SettingsOp /*op*/) const {
    return share(
        Matrix::of(1, settingCount, [&](int64_t, int64_t c) { return batch.settings.at(c); }));
  }

  Results access(StateOp op) const {
    return {interpreter.state(op.getKind(), op.getName().str(), op.getType())};
  }

  Results access(ParameterOp op) const {
    if (const auto trained = interpreter.states.find({State::Values, op.getName().str()});
        trained != interpreter.states.end())
      return {trained->second};
    Matrix parameter(heightOf(op.getType()), widthOf(op.getType()));
    parameter.elements = interpreter.weights(op.getName().str());
    return share(std::move(parameter));
  }

  Results access(PreparedOp op) const {
    if (interpreter.prepared.empty())
      interpreter.prepared = interpreter.run(Role::Prepare);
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

std::shared_ptr<Matrix> Interpreter::state(State kind, const std::string &name, Type type) {
  std::shared_ptr<Matrix> &matrix = states[{kind, name}];
  if (!matrix) {
    matrix = std::make_shared<Matrix>(heightOf(type), widthOf(type));
    if (kind == State::Values)
      matrix->elements = weights(name);
  }
  return matrix;
}

SmallVector<std::shared_ptr<Matrix>>
Interpreter::apply(Operation *op, ArrayRef<std::shared_ptr<Matrix>> inputs, const Batch &batch) {
  return Frame(*this, batch).apply(op, Frame::Results(inputs));
}

std::vector<Matrix> Interpreter::run(Role role, const Batch &batch) {
  std::vector<Matrix> results;
  Frame::Results shared = Frame(*this, batch).run(findFunction(module, role), {});
  for (auto &result : shared) {
    results.push_back(*result);
    result.reset();
  }
  return results;
}

} // namespace heddle::reference
