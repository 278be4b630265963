// Trainers that multiply in 16 bits, against the reference in f32.
#include "runtime/support/Scratch.h"
#include "tests/compiler/ReferenceTrainer.h"

#include <heddle/heddle.h>

#include <gmock/gmock.h>

#include <cmath>

namespace heddle::testing {
namespace {

LoadedProgram compileInt16(const SeededModel &seeded, const std::vector<std::string> &isas) {
  const Scratch scratch;
  LoadedModel model = seeded.model();
  CompileOptions options;
  options.artifact = Artifact::TrainingProgram;
  options.int16Training = options.checked = true;
  options.isas = isas;
  options.resources = HEDDLE_RESOURCES;
  compile(model, options, scratch.file("program.so"));
  return LoadedProgram(scratch.file("program.so"));
}

/// The largest error of any row, relative to that row's own size: Adam scales each up alike.
double worstRow(const std::vector<float> &actual, const std::vector<float> &expected,
                size_t width) {
  double worst = 0;
  for (size_t first = 0; first < expected.size(); first += width) {
    double error = 0, size = 1e-40;
    for (size_t i = first; i < first + width; i++) {
      error += std::pow(actual[i] - expected[i], 2);
      size += std::pow(expected[i], 2);
    }
    worst = std::isnan(error) ? INFINITY : std::max(worst, std::sqrt(error / size));
  }
  return worst;
}

TEST(Int16Training, KeepsTheGradientOfEveryRow) {
  // Odd widths, a single column, sums longer than a stretch, and tokens far rarer than 2^-16.
  constexpr int vocabulary = 2101;
  const SeededModel seeded([](Model &model) {
    const Tensor x = embed(parameter("table", {vocabulary, 67}, {0, 1}), model.target());
    const Tensor gate = linear("up", tanh(linear("down", x, 1, Bias::None)), 7, Bias::None);
    const Tensor hidden = tanh(linear("hidden", x, 7, Bias::None) + gate);
    const Tensor rarity = generate(1, vocabulary, [](Tensor, Tensor token) { return token / 100; });
    return linear("out", hidden, vocabulary, Bias::None) - rarity;
  });
  // More than a run and a block of logits, and an odd number.
  const Pairs pairs = Pairs::random({{1, 120}, {1, 101}}, 40);
  ReferenceTrainer interpreted(seeded, pairs);
  interpreted.accumulate();

  LoadedProgram program = compileInt16(seeded, runnableIsas());
  for (const std::string &isa : runnableIsas()) {
    runtime::Learner learner(program.open(isa, 1)), parallel(program.open(isa, 3));
    for (runtime::Learner *each : {&learner, &parallel})
      each->accumulate(interpreted.examples, ReferenceTrainer::settings.label_smoothing);
    EXPECT_EQ(learner.download(HEDDLE_GRADIENTS), parallel.download(HEDDLE_GRADIENTS)) << isa;
    for (const heddle_parameter &parameter : learner.parameters()) {
      const auto &expected = interpreted.state(State::Gradients, parameter.name);
      const size_t width = parameter.columns == 1 ? expected.size() : parameter.columns;
      const double error =
          worstRow(learner.download(HEDDLE_GRADIENTS, parameter.name), expected, width);
      EXPECT_LT(error, 2e-2) << parameter.name << " on " << isa;
      EXPECT_GT(error, 1e-6) << parameter.name << " was not quantised";
    }
  }
}

TEST(Int16Training, KeepsTheTailOfAHugeSoftmax) {
  // Each wrong token's gradient is less than half a step. Were they lost, what all rows of the
  // weight have in common would no longer cancel.
  const SeededModel seeded([](Model &model) {
    const Tensor x = embed(parameter("table", {100000, 2}, {0, 0.01}), model.target());
    return linear(x, parameter("out", {100000, 2}, {1, 0.2}));
  });
  const Pairs pairs = Pairs::random({{1, 8}}, 50);
  ReferenceTrainer interpreted(seeded, pairs);
  interpreted.accumulate();
  LoadedProgram program = compileInt16(seeded, {runnableIsas().front()});
  runtime::Learner learner(program.open({}));
  learner.accumulate(interpreted.examples, ReferenceTrainer::settings.label_smoothing);
  const std::vector<float> &expected = interpreted.state(State::Gradients, "table");
  EXPECT_LT(worstRow(learner.download(HEDDLE_GRADIENTS, "table"), expected, expected.size()), 2e-2);
}

TEST(Int16Training, NeitherOverflowsNorLosesWhatIsNotANumber) {
  // Equal rows give the largest sum that there can be, and a lone element the largest element.
  constexpr int width = 3000;
  const SeededModel seeded([](Model &model) {
    const Tensor table = parameter("table", {2, width}, {0, 1});
    return linear(embed(table, model.target()), table);
  });
  const Pairs pairs = {.sources = {{0}}, .targets = {{1, 0, 1}}};
  ReferenceTrainer interpreted(seeded, pairs);
  std::vector<float> &values = interpreted.state(State::Values, "table");
  std::ranges::fill(values, 0);
  std::fill_n(values.begin(), width, 0.03F);
  values.back() = -2;

  LoadedProgram program = compileInt16(seeded, {runnableIsas().front()});
  runtime::Learner learner(program.open({}));
  const auto loss = [&] {
    learner.upload(HEDDLE_VALUES, "table", values);
    return learner.accumulate(interpreted.examples, ReferenceTrainer::settings.label_smoothing)
        .smoothed;
  };
  EXPECT_NEAR(loss(), interpreted.accumulate(), 1e-2);
  values.front() = NAN;
  EXPECT_TRUE(std::isnan(loss()));
  EXPECT_FALSE(std::isfinite(learner.update(ReferenceTrainer::settings)));
}

} // namespace
} // namespace heddle::testing
