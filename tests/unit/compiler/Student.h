#pragma once

#include "dialect/reference/Interpreter.h"
#include "runtime/training/Learner.h"
#include "tests/unit/compiler/Subject.h"

namespace heddle::testing {

/// A subject that is trained on one batch, by the reference interpreter.
class Student {
public:
  /// Large enough to clip, and with every term of Adam's formula in play.
  static constexpr heddle_settings settings = {.label_smoothing = 0.1F,
                                               .gradient_scale = 0.5F,
                                               .clip_norm = 0.25F,
                                               .learning_rate = 0.01F,
                                               .weight_decay = 0.2F,
                                               .beta1 = 0.9F,
                                               .beta2 = 0.98F,
                                               .epsilon = 1e-3F,
                                               .correction1 = 5,
                                               .correction2 = 25};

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

/// Compiles a trainer for `isa`, and says which of these do not hold:
///  - its losses, gradients and steps equal the reference's;
///  - they are the same bits on one thread as on three;
///  - gradients that are not finite change nothing.
std::vector<std::string> checkTraining(const Subject &subject, const Pairs &pairs,
                                       const std::string &isa);

} // namespace heddle::testing
