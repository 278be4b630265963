#include "tests/compiler/Student.h"

#include "compiler/transforms/MemoryPlan.h"
#include "dialect/ir/ModelInfo.h"
#include "runtime/support/Random.h"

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

Lesson lessonOf(const Subject &subject, const Pairs &pairs) {
  Student student(subject, pairs);
  const auto imageOf = [&](State kind) {
    Lesson::Image image;
    for (const std::string &name : student.parameters())
      image[name] = student.state(kind, name);
    return image;
  };

  Lesson lesson = {pairs, static_cast<float>(student.evaluate()), {}};
  for (auto [source, example] : llvm::zip(lesson.pairs.sources, student.examples))
    source.resize(example.source.size());
  for (size_t calls = 1; calls <= 2; calls++) {
    Lesson::Step &step = lesson.steps.emplace_back();
    while (step.losses.size() < calls)
      step.losses.push_back(static_cast<float>(student.accumulate()));
    step.gradients = imageOf(State::Gradients);
    step.norm = student.update();
    for (auto [kind, image] : llvm::enumerate(step.state))
      image = imageOf(static_cast<State>(kind));
  }
  return lesson;
}

std::vector<std::string> checkTraining(const Subject &subject, const Pairs &pairs,
                                       const std::string &isa) {
  LoadedProgram trainer = subject.compile(Precision::Int8, {isa}, Artifact::TrainingProgram);
  return check(trainer, isa, lessonOf(subject, pairs));
}

} // namespace heddle::testing
