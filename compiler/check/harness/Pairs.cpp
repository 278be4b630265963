#include "compiler/check/harness/Pairs.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace heddle {

Pairs Pairs::random(const std::vector<std::pair<int, int>> &lengths, int vocabulary) {
  std::mt19937 random(vocabulary);
  const auto sequence = [&](int length) {
    runtime::Sequence tokens(length);
    std::ranges::generate(tokens, [&] { return random() % vocabulary; });
    return tokens;
  };
  Pairs pairs;
  for (const auto &[source, target] : lengths) {
    pairs.sources.push_back(sequence(source));
    pairs.targets.push_back(sequence(target));
  }
  return pairs;
}

Pairs Pairs::first(size_t count) const {
  Pairs pairs = *this;
  pairs.sources.resize(std::min(count, sources.size()));
  pairs.targets.resize(pairs.sources.size());
  return pairs;
}

double distance(std::span<const float> actual, std::span<const float> expected) {
  if (actual.size() != expected.size())
    return INFINITY;
  double difference = 0, scale = 1;
  for (size_t i = 0; i < actual.size(); i++) {
    if (std::isnan(actual[i] - expected[i]))
      return INFINITY;
    difference = std::max<double>(difference, std::abs(actual[i] - expected[i]));
    scale = std::max<double>(scale, std::abs(expected[i]));
  }
  return difference / scale;
}

std::vector<float> bestScores(std::span<const float> logits, int count) {
  const double largest = std::ranges::max(logits);
  double total = 0;
  for (const float logit : logits)
    total += std::exp(logit - largest);
  std::vector<float> scores;
  for (const float logit : logits)
    scores.push_back(static_cast<float>(logit - largest - std::log(total)));
  std::ranges::sort(scores, std::greater());
  scores.resize(count);
  return scores;
}

double distance(const runtime::Candidates &found, std::span<const float> logits) {
  const auto isToken = [&](runtime::Token token) {
    return token >= 0 && token < std::ssize(logits);
  };
  if (!std::ranges::all_of(found.tokens, isToken) ||
      std::ranges::any_of(logits, [](float logit) { return std::isnan(logit); }))
    return INFINITY;
  const std::vector<float> best = bestScores(logits, found.width);
  const float largest = std::ranges::max(logits);
  std::vector<float> scoresOfTokens;
  for (const runtime::Token token : found.tokens)
    scoresOfTokens.push_back(logits[token] - largest + best.front());
  return std::max(distance(found.logProbabilities, best), distance(scoresOfTokens, best));
}

} // namespace heddle
