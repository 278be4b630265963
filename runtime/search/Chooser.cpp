#include "runtime/search/Chooser.h"

#include <algorithm>
#include <cmath>

namespace heddle::runtime {

// The usual 2K is more than one row can use: K to go on, and its one end token. A greedy search
// that takes the end token does not go on at all.
Chooser::Chooser(const Rules &rules, Device &device)
    : rules(rules), device(device), vocabulary(rules.program.vocabulary[HEDDLE_TARGET]),
      wanted(rules.options.beamSize == 1 ? 1 : rules.options.beamSize + 1),
      needsLogits(rules.options.sampling || rules.repetitionPenalty != 1) {
  bans.reserve(rules.mostBans() + 2);
  repeats.reserve(rules.program.max_length);
  logits.reserve(vocabulary);
  choices.reserve(vocabulary);
}

int Chooser::candidatesNeeded(int ownBans) const {
  if (needsLogits)
    return 1;
  return static_cast<int>(
      std::min<std::int64_t>(wanted + ownBans + rules.likelyBans(), vocabulary));
}

std::span<const Choice> Chooser::choose(const Row &row) {
  bans.assign(row.bans.begin(), row.bans.end());
  rules.findBans(row.context, bans);
  if (!takeCandidates(row))
    return {};
  const bool enough = std::ssize(choices) == wanted || row.width == vocabulary;
  if ((needsLogits || !enough) && !takeLogits(row))
    return {};
  if (choices.empty())
    choices.push_back({.token = static_cast<Token>(rules.program.end_token), .logProbability = 0});
  return choices;
}

bool Chooser::takeCandidates(const Row &row) {
  choices.clear();
  for (int i = 0; i < row.width && std::ssize(choices) < wanted; ++i) {
    const Choice choice{.token = row.candidates.tokens[i],
                        .logProbability = row.candidates.logProbabilities[i]};
    // Comparisons with NaN can leave a kernel's list of ids unfilled.
    if (choice.token < 0 || choice.token >= vocabulary || std::isnan(choice.logProbability))
      return false;
    if (std::ranges::find(bans, choice.token) == bans.end())
      choices.push_back(choice);
  }
  return true;
}

bool Chooser::takeLogits(const Row &row) {
  logits.resize(vocabulary);
  device.download(std::as_writable_bytes(std::span(logits)), row.candidates.logits);
  if (!std::ranges::all_of(logits, [](float logit) { return std::isfinite(logit); }))
    return false;

  // As in transformers, a beam's penalty scales log-probabilities, and a lone sequence's logits.
  const float peak = logits[row.candidates.tokens.front()];
  const bool isAlone = rules.options.beamSize == 1;
  const float shift = isAlone ? 0 : row.candidates.logProbabilities.front() - peak;
  for (float &logit : logits)
    logit += shift;
  penalizeRepeats(row.context);
  for (const Token token : bans)
    if (token != noToken)
      logits[token] = -INFINITY;

  choices.clear();
  for (Token token = 0; token < vocabulary; ++token)
    if (logits[token] != -INFINITY)
      choices.push_back({.token = token, .logProbability = logits[token]});
  const auto kept = choices.begin() + std::min<std::ptrdiff_t>(wanted, std::ssize(choices));
  if (rules.options.sampling && !choices.empty())
    choices.front() = draw(choices, *rules.options.sampling, row.randomBits);
  else
    std::ranges::partial_sort(choices, kept, Choice::precedes);
  choices.erase(kept, choices.end());

  // Only now, so that the choice is the same whether or not the step was scored.
  if (isAlone)
    for (Choice &choice : choices)
      choice.logProbability += row.candidates.logProbabilities.front() - peak;
  return true;
}

void Chooser::penalizeRepeats(std::span<const Token> context) {
  repeats.assign(context.begin(), context.end());
  std::ranges::sort(repeats);
  repeats.erase(std::ranges::unique(repeats).begin(), repeats.end());
  for (const Token token : repeats) {
    float &logit = logits[token];
    logit = logit < 0 ? logit * rules.repetitionPenalty : logit / rules.repetitionPenalty;
  }
}

} // namespace heddle::runtime
