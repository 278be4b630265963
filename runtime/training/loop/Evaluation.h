#pragma once

#include "runtime/training/loop/Corpora.h"
#include "runtime/training/metrics/Report.h"
#include "runtime/training/metrics/TextMetrics.h"

namespace heddle::runtime {

/// The scores at the end of a run: those of the translators that `heddle build` would make of the
/// model as it is and as it was, with their search and their rules for text.
struct Evaluation {
  struct Quality {
    double bleu = 0, chrf = 0;
  };
  struct Row {
    std::string name;
    std::int64_t pairs = 0;
    BleuTokenizer tokenizer = BleuTokenizer::Mteval13a;
    /// The scores of copying the source. A model that does no better is of no use.
    Quality copied;
    /// The scores before training, unless the run began with random weights.
    std::optional<Quality> original;
    Quality tuned;
  };

  /// Scores the learner's weights, and may then overwrite them with the initial ones to score
  /// those. Returns nothing if the observer asks to stop.
  static std::optional<Evaluation> make(Learner &learner, std::span<const TestSet> tests,
                                        int beamSize, RunObserver &observer);

  /// The table does not end in a newline.
  [[nodiscard]] std::string toTable() const;
  [[nodiscard]] std::string toJson(std::int64_t step) const;

  int beamSize = 0;
  std::vector<Row> rows;
};

} // namespace heddle::runtime
