#include "runtime/search/Chooser.h"

#include <algorithm>
#include <cmath>

namespace heddle::runtime {

Choice draw(std::span<Choice> choices, const Sampling &sampling, std::uint64_t randomBits) {
  if (sampling.topK > 0 && sampling.topK < std::ssize(choices)) {
    std::ranges::partial_sort(choices, choices.begin() + sampling.topK, Choice::precedes);
    choices = choices.first(sampling.topK);
  }
  const float peak = std::ranges::min(choices, Choice::precedes).logProbability;
  const auto weight = [&](const Choice &choice) {
    return std::exp((choice.logProbability - peak) / sampling.temperature);
  };
  double total = 0;
  for (const Choice &choice : choices)
    total += weight(choice);

  // A heap gives the likeliest few without sorting a vocabulary.
  if (sampling.topP < 1) {
    const auto follows = [](const Choice &a, const Choice &b) { return Choice::precedes(b, a); };
    std::ranges::make_heap(choices, follows);
    const double wanted = total * sampling.topP;
    auto first = choices.end();
    total = 0;
    while (total < wanted && first != choices.begin()) {
      std::pop_heap(choices.begin(), first, follows);
      total += weight(*--first);
    }
    choices = {first, choices.end()};
  }

  double rest = total * std::ldexp(static_cast<double>(randomBits >> 11), -53);
  for (const Choice &choice : choices)
    if (rest -= weight(choice); rest < 0)
      return choice;
  // Only rounding leaves a rest.
  return std::ranges::min(choices, Choice::precedes);
}

namespace {

void removeDuplicates(Sequence &tokens) {
  std::ranges::sort(tokens);
  tokens.erase(std::ranges::unique(tokens).begin(), tokens.end());
}

/// The logarithm of the sum of the probabilities of `choices`, of which there is at least one.
float logOfTotal(std::span<const Choice> choices) {
  const float peak = std::ranges::min(choices, Choice::precedes).logProbability;
  double total = 0;
  for (const Choice &choice : choices)
    total += std::exp(choice.logProbability - peak);
  return peak + static_cast<float>(std::log(total));
}

} // namespace

// The usual 2K is more than one row can use: K to go on, and each stop token. A greedy search
// that takes a stop token does not go on at all.
Chooser::Chooser(const Rules &rules, Device &device)
    : rules(rules), device(device), vocabulary(rules.program.vocabulary[HEDDLE_TARGET]),
      wanted(rules.options.beamSize == 1
                 ? 1
                 : rules.options.beamSize + 1 + static_cast<int>(rules.otherStops.size())),
      needsLogits(rules.options.sampling || rules.repetitionPenalty != 1),
      renormalizes(rules.renormalizing == HEDDLE_RENORMALIZE_ALL && rules.needsScores()) {
  bans.reserve(rules.mostBans() + 2);
  distinct.reserve(bans.capacity());
  logits.reserve(vocabulary);
  choices.reserve(vocabulary);
}

int Chooser::candidatesNeeded(int ownBans) const {
  if (needsLogits)
    return 1;
  return static_cast<int>(
      std::min<std::int64_t>(wanted + ownBans + rules.likelyBans(), outputCount(rules.program)));
}

std::span<const Choice> Chooser::choose(const Row &row) {
  bans.assign(row.bans.begin(), row.bans.end());
  // While it is too early for the end token, it is too early for the other stop tokens too.
  if (std::ranges::count(row.bans, rules.program.end_token) > 0)
    bans.insert(bans.end(), rules.otherStops.begin(), rules.otherStops.end());
  rules.findBans(row.context, bans);
  if (!takeCandidates(row))
    return {};
  const bool enough = std::ssize(choices) == wanted || row.width == outputCount(rules.program);
  if ((needsLogits || !enough || (renormalizes && !shareOutBans(row))) && !takeLogits(row))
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

/// Raises the choices by the probability of the banned tokens, for which it reads only their
/// logits. Fails if they are many, or so likely that the rest would be lost in rounding.
bool Chooser::shareOutBans(const Row &row) {
  constexpr std::size_t mostReads = 8;
  constexpr float mostProbability = 0.5F;
  distinct.clear();
  std::ranges::copy_if(bans, std::back_inserter(distinct),
                       [&](Token token) { return token != noToken && token != row.stepBan; });
  removeDuplicates(distinct);
  if (distinct.empty() || distinct.size() > mostReads)
    return distinct.empty();

  const auto logitOf = [&](Token token) {
    float logit = -INFINITY;
    if (const int column = columnOf(rules.program, token); column >= 0)
      device.download(std::as_writable_bytes(std::span(&logit, 1)),
                      row.candidates.logits + (column * sizeof logit));
    return logit;
  };
  const float shift =
      row.candidates.logProbabilities.front() - logitOf(row.candidates.tokens.front());
  float probability = 0;
  for (const Token token : distinct)
    probability += std::exp(logitOf(token) + shift);
  if (std::isnan(probability) || probability > mostProbability)
    return false;
  for (Choice &choice : choices)
    choice.logProbability -= std::log1p(-probability);
  return true;
}

bool Chooser::takeLogits(const Row &row) {
  logits.resize(vocabulary);
  const std::span columns = std::span(logits).first(outputCount(rules.program));
  device.download(std::as_writable_bytes(columns), row.candidates.logits);
  if (!std::ranges::all_of(columns, [](float logit) { return std::isfinite(logit); }))
    return false;
  spreadLogits(rules.program, logits);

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
  // The offset is added last, so that the choice is the same whether or not the step was scored.
  float offset = isAlone ? row.candidates.logProbabilities.front() - peak : 0;
  if (renormalizes && !choices.empty())
    offset = -logOfTotal(choices);
  const auto kept = choices.begin() + std::min<std::ptrdiff_t>(wanted, std::ssize(choices));
  if (rules.options.sampling && !choices.empty())
    choices.front() = draw(choices, *rules.options.sampling, row.randomBits);
  else
    std::ranges::partial_sort(choices, kept, Choice::precedes);
  choices.erase(kept, choices.end());

  for (Choice &choice : choices)
    choice.logProbability += offset;
  return true;
}

void Chooser::penalizeRepeats(std::span<const Token> context) {
  distinct.assign(context.begin(), context.end());
  removeDuplicates(distinct);
  for (const Token token : distinct) {
    float &logit = logits[token];
    logit = logit < 0 ? logit * rules.repetitionPenalty : logit / rules.repetitionPenalty;
  }
}

} // namespace heddle::runtime
