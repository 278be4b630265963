#include "tests/unit/compiler/Student.h"

#include "compiler/transforms/MemoryPlan.h"
#include "dialect/ModelInfo.h"
#include "runtime/training/Random.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace heddle::testing {

Student::Student(const Subject &subject, const Pairs &pairs)
    : model(subject.loweredTrainer()), interpreter(*model.module, model.weights),
      batch(reference::Batch::of(pairs.sources, pairs.targets)) {
  for (const ImageLayout::Parameter &parameter : ImageLayout(*model.module).parameters)
    types[parameter.name] = parameter.type;
  const size_t sourceLimit = model.module->lookupSymbol("encode") != nullptr ? SIZE_MAX : 0;
  for (size_t pair = 0; pair < pairs.targets.size(); pair++)
    examples.push_back({llvm::ArrayRef(pairs.sources[pair]).take_front(sourceLimit),
                        pairs.targets[pair], /*seed=*/pair});

  for (const heddle_domain side : {HEDDLE_SOURCE, HEDDLE_TARGET}) {
    int64_t pair = -1;
    for (reference::Token &token : side == HEDDLE_SOURCE ? batch.source : batch.target) {
      pair += token.position == 0 ? 1 : 0;
      token.noise = runtime::hashOf(examples[pair].seed, side, token.position);
    }
  }
  int previous = 0;
  const auto start = static_cast<int>(ModelInfo::read(*model.module).startToken);
  for (reference::Token &token : batch.target) {
    token.label = std::exchange(token.id, token.position == 0 ? start : previous);
    previous = token.label;
  }
  batch.settings = std::bit_cast<decltype(batch.settings)>(settings);
  interpreter.run("prepare");
}

double Student::loss(const char *function) {
  const std::vector<float> losses = interpreter.run(function, batch).front().elements;
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

std::vector<std::string> Student::parameters() const {
  const auto names = llvm::make_first_range(types);
  return {names.begin(), names.end()};
}

std::vector<float> &Student::state(State kind, const std::string &name) {
  return interpreter.state(kind, name, types.at(name))->elements;
}

std::vector<std::string> checkTraining(const Subject &subject, const Pairs &pairs,
                                       const std::string &isa) {
  LoadedProgram program = subject.compile(Precision::Int8, {isa}, Artifact::TrainingProgram);
  runtime::Learner learner(program.open(isa, 1)), parallel(program.open(isa, 3));
  Student student(subject, pairs);
  constexpr float smoothing = Student::settings.label_smoothing;

  std::vector<std::string> failures;
  const auto expectClose = [&](const std::string &what, const std::vector<float> &actual,
                               const std::vector<float> &expected) {
    if (const double error = distance(actual, expected); error > 3e-4)
      failures.push_back(fmt::format("{} is off by {}", what, error));
  };
  const auto expectNumber = [&](const std::string &what, double actual, double expected) {
    expectClose(what, {static_cast<float>(actual)}, {static_cast<float>(expected)});
  };
  const auto expectState = [&](State kind) {
    const auto image = static_cast<heddle_state>(kind);
    for (const std::string &name : student.parameters())
      expectClose(fmt::format("{} of {}", stringifyState(kind).str(), name),
                  learner.download(image, name), student.state(kind, name));
    if (learner.download(image) != parallel.download(image))
      failures.push_back(fmt::format("{} depend on the threads", stringifyState(kind).str()));
  };

  expectNumber("the loss without dropout", learner.evaluate(student.examples, smoothing).smoothed,
               student.evaluate());
  for (int step = 0; step < 2; step++) {
    for (int call = 0; call <= step; call++) {
      parallel.accumulate(student.examples, smoothing);
      expectNumber("the loss", learner.accumulate(student.examples, smoothing).smoothed,
                   student.accumulate());
    }
    expectState(State::Gradients);
    parallel.update(Student::settings);
    expectNumber("the norm", learner.update(Student::settings), student.update());
    for (const State kind :
         {State::Values, State::Gradients, State::FirstMoments, State::SecondMoments})
      expectState(kind);
    // Or the last bits would soon put some input on the other side of a kink.
    for (const std::string &name : student.parameters())
      student.state(State::Values, name) = learner.download(HEDDLE_VALUES, name);
  }

  std::vector<float> gradients = learner.download(HEDDLE_GRADIENTS);
  gradients.front() = NAN;
  learner.upload(HEDDLE_GRADIENTS, gradients);
  if (std::isfinite(learner.update(Student::settings)))
    failures.emplace_back("a gradient that is not a number has a finite norm");
  for (const State kind : {State::Values, State::FirstMoments, State::SecondMoments})
    expectState(kind);
  return failures;
}

} // namespace heddle::testing
