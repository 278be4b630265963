#pragma once

#include "runtime/training/loop/Audience.h"
#include "runtime/training/loop/Corpora.h"
#include "runtime/training/metrics/Bleu.h"

namespace heddle::runtime {

/// What a run has achieved: the scores of the translators that `heddle build` would make of the
/// model as it is and as it was, with their search and their rules for text.
struct Comparison {
  struct Quality {
    double bleu = 0, chrf = 0;
  };
  struct Row {
    std::string name;
    std::int64_t pairs = 0;
    BleuTokenizer tokenizer = BleuTokenizer::Mteval13a;
    /// That of the sources themselves. A model that does no better is of no use.
    Quality copied;
    /// Nothing if the run began with random weights.
    std::optional<Quality> original;
    Quality tuned;
  };

  /// Scores the learner's values, and then replaces them. Nothing if the audience wants to stop.
  static std::optional<Comparison> make(Learner &learner, std::span<const TestSet> tests,
                                        int beamSize, Audience &audience);

  /// Without a last newline.
  [[nodiscard]] std::string toTable() const;
  [[nodiscard]] std::string toJson(std::int64_t step) const;

  int beamSize = 0;
  std::vector<Row> rows;
};

} // namespace heddle::runtime
