#pragma once

#include "runtime/core/Runner.h"
#include "runtime/search/Search.h"
#include "runtime/search/Slots.h"

#include <vector>

namespace heddle::runtime {

/// The search for one sentence's translation, by CTranslate2's rule. With K beams:
///
/// - Of all continuations, ranked by summed log-probability, one among the first K finishes if it
///   is the end token or reaches the length limit. The best K others go on.
/// - The search stops when K have finished or, with no length penalty, when the first in rank has.
/// - The end token cannot come first.
///
/// Greedy search is the case K = 1. The object is reused from sentence to sentence, and allocates
/// only when it is made.
class BeamSearch {
public:
  BeamSearch(const heddle_program &program, const SearchOptions &options, History &history);

  /// How many candidates `advance` needs for each row.
  static int candidatesNeeded(const heddle_program &program, int beamSize);
  /// The most slots that a search can hold at once.
  static int slotsNeeded(int beamSize, int lengthLimit) { return beamSize * lengthLimit; }

  void start(int lengthLimit);

  /// The rows of the next step: one at first, and none once the search is over.
  [[nodiscard]] int rows() const { return static_cast<int>(beams.size()); }
  void addRows(Table &table, heddle_span sourceKeys) const;
  /// Takes the model's answer for those rows.
  void advance(const Candidates &candidates);

  [[nodiscard]] const Hypothesis &best() const { return winner; }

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

  [[nodiscard]] Token banned() const { return length == 0 ? endToken : noToken; }
  bool rank(const Candidates &candidates);
  void finish(const Continuation &continuation);
  void replaceBeams(std::span<const Continuation> survivors);

  History *history;
  Token startToken, endToken;
  std::int64_t vocabulary;
  int beamSize;
  float lengthPenalty;

  int limit = 0;
  /// Tokens generated so far.
  int length = 0;
  int finished = 0;
  std::vector<Beam> beams, parents;
  std::vector<Continuation> ranked;
  Hypothesis winner;
};

} // namespace heddle::runtime
