#pragma once

#include "dialect/reference/Interpreter.h"
#include "runtime/exec/Learner.h"
#include "tests/compiler/SeededModel.h"
#include "tests/programs/CheckTraining.h"

namespace heddle::testing {

/// Trains a model on one batch, by the reference interpreter.
class ReferenceTrainer {
public:
  static constexpr heddle_settings settings = checkedSettings;

  /// The targets of `pairs` are the labels. They must outlive the trainer.
  ReferenceTrainer(const SeededModel &seeded, const Pairs &pairs);

  /// The summed loss, without dropout; and with it, which also adds to the gradients.
  double evaluate() { return loss(Role::Evaluate); }
  double accumulate() { return loss(Role::Gradient); }
  /// Returns the gradients' norm.
  float update() { return interpreter.run(Role::Update, batch).front()(0, 0); }

  [[nodiscard]] std::vector<std::string> parameters() const;
  std::vector<float> &state(State kind, const std::string &name);

  /// The same batch, for a Learner.
  std::vector<runtime::Example> examples;

private:
  double loss(Role function);

  LoadedModel model;
  reference::Interpreter interpreter;
  reference::Batch batch;
  std::map<std::string, mlir::Type> types;
};

/// Two steps by the reference interpreter. The second accumulates its gradients over two calls.
ExpectedTraining trainByReference(const SeededModel &seeded, const Pairs &pairs);

/// Compiles a trainer for `isa`, and checks it against those steps.
std::vector<std::string> checkTraining(const SeededModel &seeded, const Pairs &pairs,
                                       const std::string &isa);

} // namespace heddle::testing
