#pragma once

#include "runtime/exec/Runner.h"
#include "runtime/search/Search.h"
#include "runtime/search/Slots.h"

#include <vector>

namespace heddle::runtime {

/// Answers the Questions about a finished search, while its source is still in the cache.
///
/// A question's options form a tree of tokens, which it walks depth first, one row in each step
/// and the likeliest branch first. A log-probability only falls as a sequence grows, so a branch
/// that is already below the best whole option is left out, and the answer is still exact.
class Rescorer {
public:
  Rescorer(const heddle_program &program, Device &device, History &history)
      : program(&program), device(&device), history(&history) {}

  /// Begins on the questions about each hypothesis of `outcome`, with at most `slots` slots.
  void start(const Questioner &questioner, Outcome &outcome, int slots);

  /// Whether it has a row for the next step, which must be a scored one.
  [[nodiscard]] bool busy() const { return !path.empty(); }
  void addRow(Table &table, heddle_span sourceKeys) const;
  /// Takes the model's answer for that row. After the last, `outcome` has its answers.
  void advance(const Candidates &row, Outcome &outcome);
  void abandon() {
    truncatePath(0);
    pending.clear();
  }

private:
  /// The options `order[begin]` to `order[end - 1]`, which agree in their first `depth` tokens and
  /// have more. `score` is the log-probability of those tokens.
  struct Branch {
    std::size_t depth, begin, end;
    float score;
  };

  void beginQuestion(Outcome &outcome);
  void expand(const Candidates &row);
  void truncatePath(std::size_t size);

  const heddle_program *program;
  Device *device;
  History *history;

  std::size_t mostSlots = 0;
  std::vector<Question> questions;
  /// One for each question that has been settled, so the next is the one in hand.
  std::vector<int> answers;

  /// The indices of that question's options, sorted by their tokens.
  std::vector<int> order;
  /// The slots of the start token, the context and the tokens that lead to `current`.
  std::vector<Slot> path;
  Branch current{};
  std::vector<Branch> pending;
  int best = Question::noAnswer;
  float bestScore = 0;
  std::vector<float> logits;
};

} // namespace heddle::runtime
