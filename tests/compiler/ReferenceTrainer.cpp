#include "tests/compiler/ReferenceTrainer.h"

#include "compiler/transforms/MemoryPlan.h"
#include "dialect/ir/ModelInfo.h"
#include "dialect/ops/Functions.h"
#include "runtime/support/Random.h"

#include <numeric>

namespace heddle::testing {

ReferenceTrainer::ReferenceTrainer(const SeededModel &seeded, const Pairs &pairs)
    : model(seeded.loweredTrainer()), interpreter(*model.module, model.weights),
      batch(reference::Batch::of(pairs.sources, pairs.targets)) {
  for (const ImageLayout::Parameter &parameter : ImageLayout(*model.module).parameters)
    types[parameter.name] = parameter.type;
  const size_t sourceLimit = findFunction(*model.module, Role::Encode) != nullptr ? SIZE_MAX : 0;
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
  interpreter.run(Role::Prepare);
}

double ReferenceTrainer::loss(Role function) {
  const std::vector<float> losses = interpreter.run(function, batch).front().elements;
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

std::vector<std::string> ReferenceTrainer::parameters() const {
  const auto names = llvm::make_first_range(types);
  return {names.begin(), names.end()};
}

std::vector<float> &ReferenceTrainer::state(State kind, const std::string &name) {
  return interpreter.state(kind, name, types.at(name))->elements;
}

ExpectedTraining trainByReference(const SeededModel &seeded, const Pairs &pairs) {
  ReferenceTrainer interpreted(seeded, pairs);
  const auto imageOf = [&](State kind) {
    ExpectedTraining::Image image;
    for (const std::string &name : interpreted.parameters())
      image[name] = interpreted.state(kind, name);
    return image;
  };

  ExpectedTraining wanted = {pairs, static_cast<float>(interpreted.evaluate()), {}};
  for (auto [source, example] : llvm::zip(wanted.pairs.sources, interpreted.examples))
    source.resize(example.source.size());
  for (size_t calls = 1; calls <= 2; calls++) {
    ExpectedTraining::Step &step = wanted.steps.emplace_back();
    while (step.losses.size() < calls)
      step.losses.push_back(static_cast<float>(interpreted.accumulate()));
    step.gradients = imageOf(State::Gradients);
    step.norm = interpreted.update();
    for (auto [kind, image] : llvm::enumerate(step.state))
      image = imageOf(static_cast<State>(kind));
  }
  return wanted;
}

std::vector<std::string> checkTraining(const SeededModel &seeded, const Pairs &pairs,
                                       const std::string &isa) {
  LoadedProgram trainer = seeded.compile(Precision::Int8, {isa}, Artifact::TrainingProgram);
  return check(trainer, isa, trainByReference(seeded, pairs));
}

} // namespace heddle::testing
