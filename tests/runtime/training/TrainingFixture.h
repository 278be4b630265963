#pragma once

#include "runtime/exec/CpuDevice.h"
#include "runtime/training/Recipe.h"
#include "runtime/training/data/Dataset.h"
#include "tests/runtime/support/TestFiles.h"
#include "tests/runtime/training/FakeTraining.h"

namespace heddle::runtime {

/// A learner of the fake program, and a folder and corpora to go with it.
struct TrainingFixture : testing::Test {
  /// Pair i has 1 + i % 9 words on each side.
  Dataset makeData(int pairs) const {
    std::string text;
    for (int pair = 0; pair < pairs; ++pair)
      for (int word = pair % 9; word >= 0; --word)
        text += fmt::format("{}{}", 2 + ((pair + word) % 20), word > 0 ? ' ' : '\n');
    const std::filesystem::path file = folder.write("text", text);
    return {{file, file}, program, *tokenizer, 256};
  }

  test::ScratchFolder folder;
  heddle_program program = learnable::program();
  std::unique_ptr<Tokenizer> tokenizer = Tokenizer::create(program);
  CpuDevice device{program, 1};
  Model model{program, program.variants[0], device};
  Learner learner{model};
  Recipe recipe;
};

} // namespace heddle::runtime
