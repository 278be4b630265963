// The naive interpreter that defines each op. Compiled code is tested against it, and the compiler
// runs `@prepare` on it.
#pragma once

#include "dialect/ir/Types.h"
#include "dialect/ir/Weights.h"
#include "dialect/reference/Matrix.h"

#include <mlir/IR/BuiltinOps.h>

#include <array>
#include <functional>
#include <map>
#include <string>

namespace heddle::reference {

/// One row of a `!heddle.sequences`.
struct Token {
  int id = 0, position = 0, slot = 0, banned = -1, label = 0;
  uint32_t noise = 0;
  /// For the source and the target, the rows or slots that hold this token's sequence.
  std::array<std::vector<int>, 2> keys;
};

/// The arguments of one call.
struct Batch {
  std::vector<Token> source, target;
  int candidates = 1;
  std::array<float, settingCount> settings{};

  /// Whole sentence pairs, packed. A token's slot is its row.
  static Batch of(const std::vector<std::vector<int>> &sources,
                  const std::vector<std::vector<int>> &targets);
};

/// Runs the functions of a verified module, at any stage of the pipeline. Caches and a trainer's
/// state last as long as the interpreter.
class Interpreter {
public:
  Interpreter(mlir::ModuleOp module, Weights weights)
      : module(module), weights(std::move(weights)) {}

  /// Calls the function of `role`, which the module must have.
  std::vector<Matrix> run(Role role, const Batch &batch = {});

  /// The results of one op, given a matrix for each of `inputsOf(op)`, or null for its sequences.
  /// Several threads may call this at once for ops that read nothing else.
  llvm::SmallVector<std::shared_ptr<Matrix>> apply(mlir::Operation *op,
                                                   llvm::ArrayRef<std::shared_ptr<Matrix>> inputs,
                                                   const Batch &batch = {});

  /// What a trainer keeps of the parameter `name`, which has the type `type`.
  std::shared_ptr<Matrix> state(State kind, const std::string &name, mlir::Type type);

  /// If set, it is shown each value as soon as that is computed, and may change it.
  std::function<void(mlir::Value, Matrix &)> observer;

private:
  class Frame;

  mlir::ModuleOp module;
  Weights weights;
  std::vector<Matrix> prepared;
  std::map<uint64_t, std::shared_ptr<Matrix>> caches;
  std::map<std::pair<State, std::string>, std::shared_ptr<Matrix>> states;
};

} // namespace heddle::reference
