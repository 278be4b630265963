#pragma once

#include "compiler/check/harness/Pairs.h"

#include <array>

namespace heddle {

/// Decodes the targets of some pairs through the caches, all at once and a position at a time.
class Stepper {
public:
  /// Encodes the sources. A model without one is given the first third of the positions as its
  /// prompts. No other token of a target is read before its position is reached.
  Stepper(const runtime::Model &model, const Pairs &pairs);

  /// Fills `table` for the next position, unless no target is that long.
  bool advance();
  runtime::Candidates step(int candidates) { return runner.step(table, candidates); }

  /// For each row of the table, or at first of the sources or prompts, its row in a forward pass.
  [[nodiscard]] const std::vector<int> &rows() const { return forwardRows; }
  /// In all sequences of a side.
  [[nodiscard]] int tokens(heddle_domain side) const { return counts.at(side); }
  /// Slots run backwards, so that a kernel cannot get away with using its row.
  [[nodiscard]] runtime::Slot slotOf(heddle_domain side, int row) const {
    return tokens(side) - 1 - row;
  }

  runtime::Runner runner;
  runtime::Table table;

private:
  void prefill();
  /// In a forward pass, of the target token in `slot`.
  [[nodiscard]] int rowOf(runtime::Slot slot) const { return tokens(HEDDLE_TARGET) - 1 - slot; }

  const Pairs &pairs;
  std::array<int, HEDDLE_SIDES> counts;
  /// By side, sequence and position.
  std::array<std::vector<std::vector<runtime::Slot>>, HEDDLE_SIDES> slots;
  std::vector<int> forwardRows;
  int position = -1;
};

} // namespace heddle
