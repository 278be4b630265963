#pragma once

#include "runtime/training/data/Dataset.h"
#include "runtime/training/loop/Job.h"

namespace heddle::runtime {

/// Texts to translate at the end of a run, with their references.
struct TestSet {
  std::string name;
  std::vector<Texts> pairs;
};

/// The training, validation and test sets of a job.
class Corpora {
public:
  /// Throws Error.
  Corpora(const Job &job, const heddle_program &program, const Tokenizer &tokenizer);

  /// What was kept, what was dropped and what looks wrong, a sentence at a time.
  std::vector<std::string> report;
  Dataset training;
  std::optional<Dataset> validation;
  /// The size of `validation` if it was held out of the training corpus, and otherwise 0.
  std::int64_t heldOut = 0;
  /// The validation set's text comes first. Nothing is dropped for its length.
  std::vector<TestSet> tests;
};

} // namespace heddle::runtime
