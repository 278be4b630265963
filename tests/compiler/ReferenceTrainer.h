#pragma once

#include "dialect/reference/Interpreter.h"
#include "runtime/exec/Learner.h"
#include "tests/compiler/Subject.h"
#include "tests/programs/CheckTraining.h"

namespace heddle::testing {

/// A subject that is trained on one batch, by the reference interpreter.
class Student {
public:
  static constexpr heddle_settings settings = checkedSettings;

  /// The targets of `pairs` are the labels. It must outlive the student.
  Student(const Subject &subject, const Pairs &pairs);

  /// The summed loss, without dropout; and with it, which also adds to the gradients.
  double evaluate() { return loss("evaluate"); }
  double accumulate() { return loss("gradient"); }
  /// Returns the gradients' norm.
  float update() { return interpreter.run("update", batch).front()(0, 0); }

  [[nodiscard]] std::vector<std::string> parameters() const;
  std::vector<float> &state(State kind, const std::string &name);

  /// The same batch, for a Learner.
  std::vector<runtime::Example> examples;

private:
  double loss(const char *function);

  LoadedModel model;
  reference::Interpreter interpreter;
  reference::Batch batch;
  std::map<std::string, mlir::Type> types;
};

/// Two steps by the reference, the second of two calls.
Lesson lessonOf(const Subject &subject, const Pairs &pairs);

/// Compiles a trainer for `isa`, and checks it against that lesson.
std::vector<std::string> checkTraining(const Subject &subject, const Pairs &pairs,
                                       const std::string &isa);

} // namespace heddle::testing
