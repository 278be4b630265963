#include "runtime/search/Rescorer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace heddle::runtime {
namespace {

/// The best comes first, so that its answers do not depend on whether there are runners-up.
template <class Visit>
void forEachHypothesis(Outcome &outcome, const Visit &visit) {
  visit(outcome);
  for (Hypothesis &hypothesis : outcome.runnersUp)
    visit(hypothesis);
}

} // namespace

void Rescorer::start(const Questioner &questioner, Outcome &outcome, int slots) {
  mostSlots = slots;
  questions.clear();
  answers.clear();
  // Until all are settled, a hypothesis holds the indices of its questions in place of answers.
  forEachHypothesis(outcome, [&](Hypothesis &hypothesis) {
    for (Question &question : questioner(hypothesis.tokens)) {
      const auto same = std::ranges::find(questions, question.options, &Question::options);
      hypothesis.answers.push_back(static_cast<int>(same - questions.begin()));
      if (same == questions.end())
        questions.push_back(std::move(question));
    }
  });
  beginQuestion(outcome);
}

/// Goes on to the next question that needs the model. If there is none, it hands out the answers.
void Rescorer::beginQuestion(Outcome &outcome) {
  while (answers.size() < questions.size()) {
    const auto &[context, options, penalties] = questions[answers.size()];
    if (options.empty() || context.size() >= mostSlots) {
      answers.push_back(Question::noAnswer);
      continue;
    }
    order.resize(options.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](int a, int b) {
      return options[a] != options[b] ? options[a] < options[b] : a < b;
    });
    current = {.depth = 0, .begin = 0, .end = order.size(), .score = 0};
    best = Question::noAnswer;
    bestScore = -INFINITY;
    path.push_back(history->extend(noSlot, static_cast<Token>(program->start_token)));
    return;
  }
  forEachHypothesis(outcome, [&](Hypothesis &hypothesis) {
    for (int &answer : hypothesis.answers)
      answer = answers[answer];
  });
}

void Rescorer::addRow(Table &table, heddle_span sourceKeys) const {
  table.addRow({.token = history->token(path.back()),
                .position = static_cast<int>(path.size()) - 1,
                .slot = path.back(),
                .banned = noToken,
                .keys = {sourceKeys, table.addList(path)}});
}

void Rescorer::advance(const Candidates &row, Outcome &outcome) {
  const auto &[context, options, penalties] = questions[answers.size()];
  if (path.size() <= context.size()) {
    path.push_back(history->extend(path.back(), context[path.size() - 1]));
    return;
  }

  expand(row);
  std::erase_if(pending, [&](const Branch &branch) { return branch.score <= bestScore; });
  if (pending.empty()) {
    truncatePath(0);
    answers.push_back(best);
    beginQuestion(outcome);
    return;
  }
  current = pending.back();
  pending.pop_back();
  truncatePath(context.size() + current.depth);
  path.push_back(history->extend(path.back(), options[order[current.begin]][current.depth - 1]));
}

/// Scores the next token of each option of the current branch.
void Rescorer::expand(const Candidates &row) {
  logits.resize(program->vocabulary[HEDDLE_TARGET]);
  const Token likeliest = row.tokens.front();
  if (likeliest < 0 || likeliest >= std::ssize(logits))
    return;
  device->download(std::as_writable_bytes(std::span(logits).first(outputCount(*program))),
                   row.logits);
  spreadLogits(*program, logits);
  const float shift = row.logProbabilities.front() - logits[likeliest];

  const auto &[context, options, penalties] = questions[answers.size()];
  const std::size_t depth = current.depth, earlier = pending.size();
  for (std::size_t begin = current.begin, end = begin; begin < current.end; begin = end) {
    const Token token = options[order[begin]][depth];
    while (end < current.end && options[order[end]][depth] == token)
      ++end;
    const float score = current.score + logits[token] + shift;
    if (!std::isfinite(score) || score <= bestScore)
      continue;
    // An option that ends here sorts first, and beats those that go on. One that the slots cannot
    // hold is judged by its beginning.
    if (options[order[begin]].size() == depth + 1 || path.size() == mostSlots) {
      const float total = score - (penalties.empty() ? 0 : penalties[order[begin]]);
      if (total > bestScore) {
        best = order[begin];
        bestScore = total;
      }
    } else {
      pending.push_back({.depth = depth + 1, .begin = begin, .end = end, .score = score});
    }
  }
  std::ranges::sort(std::span(pending).subspan(earlier), {},
                    [](const Branch &branch) { return std::pair(branch.score, branch.begin); });
}

void Rescorer::truncatePath(std::size_t size) {
  for (; path.size() > size; path.pop_back())
    history->release(path.back());
}

} // namespace heddle::runtime
