#pragma once

#include "runtime/training/data/Dataset.h"
#include "runtime/training/loop/Job.h"

namespace heddle::runtime {

/// Texts to translate at the end of a run, with their references.
struct TestSet {
  std::string name;
  std::vector<Texts> pairs;
};

/// All that a job reads.
class Corpora {
public:
  /// Throws Error.
  Corpora(const Job &job, const heddle_program &program, const Tokenizer &tokenizer);

  /// What was kept, what was dropped and what looks wrong, a sentence at a time.
  std::vector<std::string> report;
  Dataset training;
  std::optional<Dataset> validation;
  /// The pairs of `validation`, if they were taken from the training corpus, and else 0.
  std::int64_t heldOut = 0;
  /// The validation set's text comes first. Nothing is dropped for its length.
  std::vector<TestSet> tests;
};

} // namespace heddle::runtime
