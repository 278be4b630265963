#pragma once

#include "runtime/search/Chooser.h"
#include "runtime/search/Rescorer.h"

#include <vector>

namespace heddle::runtime {

/// The search for one sentence's translation. With K beams:
///
/// - Of all continuations, ranked by summed log-probability, one among the first K finishes if it
///   is the end token or reaches the length limit. The best K others go on.
/// - Of those, a beam is dropped if it is more than the margin behind the best of them, or behind
///   the log-probability that would tie with the best finished hypothesis at the present length.
///   A search that has no beams left is over, however few have finished.
/// - The search stops when K have finished, and the best live beam, scored at its present length,
///   does not beat the best of them. Counting alone would let K unlikely hypotheses that end early
///   cut off a likely one. A model's settings can choose another `heddle_stopping`.
/// - With no length penalty, it also stops when the first in rank has finished and there are
///   `nBest`.
/// - A forced token is a beam's only continuation, and adds nothing to its log-probability.
///
/// Greedy search and sampling are the case K = 1. Any Questions about the result are answered in
/// further steps. The object is reused from sentence to sentence, and allocates only when it is
/// made, or for runners-up and questions.
class BeamSearch {
public:
  BeamSearch(const Rules &rules, Chooser &chooser, Device &device, History &history);

  /// The most slots that a search can hold at once, besides those of a prompt.
  static int slotsNeeded(int beamSize, int lengthLimit) { return beamSize * lengthLimit; }

  /// `input` is the source or the prompt. A prompt's first `sharedLength` tokens, which leave at
  /// least one, already have slots that end at `shared`. A banned token's probability still counts.
  void start(std::span<const Token> input, const Constraints &constraints, Slot shared = noSlot,
             int sharedLength = 0);
  /// The slots of all but the last token of the prompt, which must be filled before the first step.
  [[nodiscard]] std::span<const Slot> promptSlots() const { return prompt; }

  /// The rows of the next step: one at first, and none once the search is over.
  [[nodiscard]] int rows() const { return rescorer.busy() ? 1 : static_cast<int>(beams.size()); }
  /// The rows to plan for: the same, but a search that has yet to begin counts all of its beams.
  [[nodiscard]] int plannedRows() const { return length == 0 ? beamSize : rows(); }
  /// Whether that step must give true log-probabilities.
  [[nodiscard]] bool needsScores() const { return rules->needsScores() || rescorer.busy(); }
  void addRows(Table &table, heddle_span sourceKeys) const;
  /// How many candidates `advance` needs for each row. It ignores any more.
  [[nodiscard]] int candidatesNeeded() const;
  /// Takes the model's answer for those rows.
  void advance(const Candidates &candidates);

  /// Ends the search where it is, and gives up its slots.
  void abandon();

  [[nodiscard]] const Outcome &outcome() const { return found; }

private:
  struct Beam {
    Slot last;
    float score;
  };
  struct Continuation {
    Slot parent;
    Token token;
    float score;
    /// Breaks ties by something that, unlike a slot, is the same in every batch.
    int order;
  };

  [[nodiscard]] bool isTooEarlyToEnd() const { return length < minLength; }
  [[nodiscard]] Token forcedToken() const;
  std::span<const Token> contextOf(const Beam &beam);
  bool rank(const Candidates &candidates);
  [[nodiscard]] bool mayStop(float bestLive) const;
  void dropStragglers();
  void finish(const Continuation &continuation);
  void record(const Continuation &continuation, double score, Hypothesis &hypothesis) const;
  void replaceBeams(std::span<const Continuation> survivors);

  const Rules *rules;
  Chooser *chooser;
  History *history;
  Token endToken;
  int beamSize, nBest;

  int minLength = 0, limit = 0;
  float margin = 0;
  Token excluded = noToken;
  /// The first tokens to generate.
  Sequence forced;
  std::uint64_t seed = 0;
  std::vector<Slot> prompt;
  Sequence context;
  /// Tokens generated so far.
  int length = 0;
  int finished = 0;
  /// The best K scores of those, best first.
  std::vector<double> finishedScores;
  bool leaderFinished = false;
  std::vector<Beam> beams, parents;
  std::vector<Continuation> ranked;
  Outcome found;
  Questioner questioner;
  Rescorer rescorer;
};

} // namespace heddle::runtime
