#include "tests/programs/CheckTraining.h"

#include "runtime/exec/Learner.h"

#include <fmt/format.h>

#include <cmath>

namespace heddle::testing {
namespace {

class TrainingChecker {
public:
  TrainingChecker(LoadedProgram &trainer, std::string_view isa, const Pairs &pairs)
      : model(trainer.open(isa, 1)), learner(model),
        twin(model.device.gpuStatus() ? model : trainer.open(isa, 3)) {
    for (size_t pair = 0; pair < pairs.targets.size(); pair++) {
      examples.push_back({pairs.sources[pair], pairs.targets[pair], /*seed=*/pair});
      sourceTokens += std::ssize(pairs.sources[pair]);
      targetTokens += std::ssize(pairs.targets[pair]);
    }
  }

  std::vector<std::string> failures;

  void checkEvaluation(float loss) {
    expectNumber("the loss without dropout", learner.evaluate(examples, smoothing).smoothed, loss);
  }

  void checkStep(const ExpectedTraining::Step &step) {
    // A token has a record, and an entry in a list of each table. It has two losses, each padded.
    constexpr int64_t settings = sizeof(heddle_settings), word = sizeof(float);
    const int64_t tables = (sourceTokens + targetTokens) * (int64_t{sizeof(heddle_row)} + 2 * word);
    const int64_t losses = targetTokens * 2 * HEDDLE_LOSS_PITCH * word;
    for (const float loss : step.losses) {
      twin.accumulate(examples, smoothing);
      expectTraffic("the gradient", tables + settings, losses, [&] {
        expectNumber("the loss", learner.accumulate(examples, smoothing).smoothed, loss);
      });
    }
    expectImage(HEDDLE_GRADIENTS, step.gradients);

    twin.update(checkedSettings);
    expectTraffic("the update", settings, word,
                  [&] { expectNumber("the norm", learner.update(checkedSettings), step.norm); });
    for (int image = 0; image < HEDDLE_IMAGES; image++)
      expectImage(static_cast<heddle_state>(image), step.state.at(image));

    // Or the last bits would soon put some input on the other side of a kink.
    for (const auto &[name, values] : step.state[HEDDLE_VALUES])
      for (runtime::Learner *each : {&learner, &twin})
        each->upload(HEDDLE_VALUES, name, values);
  }

  void checkDivergence(const ExpectedTraining::Step &last) {
    std::vector<float> gradients = learner.download(HEDDLE_GRADIENTS);
    gradients.front() = NAN;
    learner.upload(HEDDLE_GRADIENTS, gradients);
    if (std::isfinite(learner.update(checkedSettings)))
      failures.emplace_back("a gradient that is not a number has a finite norm");
    for (const heddle_state image : {HEDDLE_VALUES, HEDDLE_FIRST_MOMENTS, HEDDLE_SECOND_MOMENTS})
      expectImage(image, last.state.at(image));
  }

private:
  static constexpr float smoothing = checkedSettings.label_smoothing;

  void expectClose(const std::string &what, const std::vector<float> &actual,
                   const std::vector<float> &expected) {
    if (const double error = distance(actual, expected); error > 3e-4)
      failures.push_back(fmt::format("{} is off by {}", what, error));
  }

  void expectNumber(const std::string &what, double actual, float expected) {
    expectClose(what, {static_cast<float>(actual)}, {expected});
  }

  void expectImage(heddle_state image, const ExpectedTraining::Image &expected) {
    constexpr std::array names = {"values", "gradients", "first moments", "second moments"};
    for (const auto &[name, values] : expected)
      expectClose(fmt::format("{} of {}", names.at(image), name), learner.download(image, name),
                  values);
    if (learner.download(image) != twin.download(image))
      failures.push_back(fmt::format("{} differ in a second run", names.at(image)));
  }

  template <class Work>
  void expectTraffic(const char *what, int64_t wantedUp, int64_t wantedDown, const Work &work) {
    const auto before = model.device.gpuStatus();
    work();
    if (const auto after = model.device.gpuStatus()) {
      const int64_t up = after->uploadedBytes - before->uploadedBytes;
      const int64_t down = after->downloadedBytes - before->downloadedBytes;
      if (up != wantedUp || down != wantedDown)
        failures.push_back(fmt::format("{} moved {} bytes up and {} down, not {} and {}", what, up,
                                       down, wantedUp, wantedDown));
    }
  }

  runtime::Model model;
  runtime::Learner learner, twin;
  std::vector<runtime::Example> examples;
  int64_t sourceTokens = 0, targetTokens = 0;
};

} // namespace

std::vector<std::string> check(LoadedProgram &trainer, std::string_view isa,
                               const ExpectedTraining &wanted) {
  TrainingChecker checker(trainer, isa, wanted.pairs);
  checker.checkEvaluation(wanted.lossWithoutDropout);
  for (const ExpectedTraining::Step &step : wanted.steps)
    checker.checkStep(step);
  checker.checkDivergence(wanted.steps.back());
  return checker.failures;
}

} // namespace heddle::testing
