#include "runtime/search/Sampling.h"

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

} // namespace heddle::runtime
