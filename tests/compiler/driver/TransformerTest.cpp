// The paper's model, as samples/transformer.cpp defines it.
#include "dialect/ops/Functions.h"
#include "dialect/reference/Interpreter.h"
#include "tests/compiler/Cases.h"

#include <gtest/gtest.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <cmath>

namespace heddle::testing {
namespace {

class Transformer : public ::testing::Test {
protected:
  const Case paper = paperCase(Precision::F32);
  const SeededModel &seeded = *paper.seeded;
  const Pairs &pairs = paper.pairs;
};

/// Calls `step` with the rows of each position in turn. A token's slot is its row in `batch`.
void forEachStep(const reference::Batch &batch,
                 const std::function<void(const std::vector<reference::Token> &)> &step) {
  for (int position = 0;; position++) {
    std::vector<reference::Token> rows;
    for (const reference::Token &token : batch.target)
      if (token.position == position)
        rows.emplace_back(token).keys[1].resize(position + 1);
    if (rows.empty())
      return;
    step(rows);
  }
}

TEST_F(Transformer, DerivedDecoderEqualsTheMaskedFullPass) {
  const Matrix full = seeded.logits(pairs);
  const auto vocabulary = static_cast<int>(full.width);
  const LoadedModel lowered = seeded.lowered(Precision::F32);
  reference::Interpreter interpreter(*lowered.module, lowered.weights);
  const auto batch = reference::Batch::of(pairs.sources, pairs.targets);
  interpreter.run(Role::Encode, batch);

  int checked = 0;
  forEachStep(batch, [&](const std::vector<reference::Token> &rows) {
    const auto best =
        interpreter.run(Role::Step, {.source = {}, .target = rows, .candidates = vocabulary});
    for (const auto &[row, token] : llvm::enumerate(rows)) {
      EXPECT_LT(distance(best[0].row(row), bestScores(full.row(token.slot), vocabulary)), 1e-5);
      checked++;
    }
  });
  EXPECT_EQ(checked, full.height);
}

TEST_F(Transformer, PositionsRotate) {
  // The model's own table, made the only result of a copy.
  LoadedModel model = seeded.model();
  auto forward = findFunction(*model.module, Role::Forward);
  forward.front().getTerminator()->setOperand(0, *forward.getOps<GenerateOp>().begin());
  const Matrix pe = reference::Interpreter(*model.module, model.weights)
                        .run(Role::Forward, reference::Batch::of({{0}}, {{0}}))
                        .front();

  for (int i = 0; i < pe.width / 2; i++) {
    EXPECT_EQ(pe(0, 2 * i), 0);
    EXPECT_EQ(pe(0, 2 * i + 1), 1);
    for (const auto &[position, k] : {std::pair{0, 1}, {3, 5}, {100, 37}}) {
      const double angle = k / std::pow(10000, 2.0 * i / static_cast<double>(pe.width));
      const double sine = pe(position, 2 * i), cosine = pe(position, 2 * i + 1);
      EXPECT_NEAR(pe(position + k, 2 * i), sine * std::cos(angle) + cosine * std::sin(angle), 1e-4);
      EXPECT_NEAR(pe(position + k, 2 * i + 1), cosine * std::cos(angle) - sine * std::sin(angle),
                  1e-4);
    }
  }
}

TEST_F(Transformer, Int8StaysCloseToF32) {
  const double error =
      distance(seeded.logits(pairs, Precision::Int8).elements, seeded.logits(pairs).elements);
  EXPECT_GT(error, 1e-4);
  EXPECT_LT(error, 0.05);
}

TEST_F(Transformer, LaterTokensChangeNoEarlierOutput) {
  constexpr int changed = 4;
  Pairs other = pairs;
  other.targets[0][changed] ^= 1;
  LoadedProgram program = seeded.compile(Precision::Int8, {runnableIsas().front()});
  runtime::Runner runner(program.open({}));
  const std::vector<float> before = runner.forward(pairs.sources, pairs.targets);
  const std::vector<float> after = runner.forward(other.sources, other.targets);
  const auto firstDifference = std::ranges::mismatch(before, after).in1 - before.begin();
  EXPECT_EQ(firstDifference / program.program().vocabulary[HEDDLE_TARGET], changed);
}

} // namespace
} // namespace heddle::testing
