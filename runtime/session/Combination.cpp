#include "runtime/session/Combination.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

namespace heddle::runtime {

void Combination::append(std::vector<Alternative> alternatives) {
  std::vector<Path> paths;
  const std::size_t before = stages.empty() ? 1 : stages.back().paths.size();
  for (std::size_t previous = 0; previous < before; ++previous) {
    const double score = stages.empty() ? 0 : stages.back().paths[previous].score;
    for (std::size_t choice = 0; choice < alternatives.size(); ++choice)
      paths.push_back(
          {.score = score + alternatives[choice].score, .previous = previous, .choice = choice});
  }
  std::ranges::sort(paths, {}, [](const Path &path) {
    return std::tuple(-path.score, path.previous, path.choice);
  });
  stages.push_back({.alternatives = std::move(alternatives),
                    .paths = {paths.begin(), paths.begin() + std::min(wanted, paths.size())}});
}

std::vector<Alternative> Combination::best() const {
  if (stages.empty())
    return {{}};
  std::vector<Alternative> results;
  std::vector<std::string_view> texts(stages.size());
  for (const Path &last : stages.back().paths) {
    const Path *path = &last;
    for (std::size_t stage = stages.size(); stage-- > 0;) {
      texts[stage] = stages[stage].alternatives[path->choice].text;
      if (stage > 0)
        path = &stages[stage - 1].paths[path->previous];
    }
    std::string text = fmt::format("{}", fmt::join(texts, ""));
    // Different tokens can spell the same text.
    if (std::ranges::count(results, text, &Alternative::text) == 0)
      results.push_back({.text = std::move(text), .score = last.score});
  }
  return results;
}

} // namespace heddle::runtime
