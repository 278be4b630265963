#pragma once

#include "compiler/check/harness/Pairs.h"

#include <array>

namespace heddle {

/// Forced decoding: feeds the given targets of some pairs through the cached decoder, as one batch
/// and a position at a time.
class ForcedDecoder {
public:
  /// Encodes the sources. A model without one is given the first third of the positions as its
  /// prompts. No other token of a target is read before its position is reached.
  ForcedDecoder(const runtime::Model &model, const Pairs &pairs);

  /// Fills `table` for the next position, unless no target is that long.
  bool advance();
  runtime::Candidates step(int candidates) { return runner.step(table, candidates); }

  /// For each row of the table, the row that its token has in a forward pass. Before the first
  /// `advance`, the same for the tokens of the sources or prompts.
  [[nodiscard]] const std::vector<int> &rows() const { return forwardRows; }
  /// The number of tokens in all sequences of a side.
  [[nodiscard]] int tokens(heddle_domain side) const { return counts.at(side); }
  /// Slots run backwards, so that a kernel that mistakes a row for its slot is found out.
  [[nodiscard]] runtime::Slot slotOf(heddle_domain side, int row) const {
    return tokens(side) - 1 - row;
  }

  runtime::Runner runner;
  runtime::Table table;

private:
  void prefill();
  /// The row that the target token in `slot` has in a forward pass.
  [[nodiscard]] int rowOf(runtime::Slot slot) const { return tokens(HEDDLE_TARGET) - 1 - slot; }

  const Pairs &pairs;
  std::array<int, HEDDLE_SIDES> counts;
  /// Each token's slot, by side, sequence and position.
  std::array<std::vector<std::vector<runtime::Slot>>, HEDDLE_SIDES> slots;
  std::vector<int> forwardRows;
  int position = -1;
};

} // namespace heddle
