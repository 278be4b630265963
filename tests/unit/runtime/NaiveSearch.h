#pragma once

#include "runtime/search/Search.h"
#include "tests/unit/runtime/FakeProgram.h"

#include <algorithm>
#include <cmath>

namespace heddle::runtime::fake {

/// CTranslate2's search on the fake model, with whole sequences and the whole vocabulary. Gives
/// all that finished, best first.
inline std::vector<Hypothesis> naiveRanking(int vocabulary, const Sequence &source,
                                            const SearchOptions &options) {
  struct Path {
    Sequence tokens;
    float score;
    /// Ties go to the path that was made first.
    std::size_t birth = 0;
  };
  const int k = options.beamSize;
  const int natural = (3 * static_cast<int>(source.size())) + 16;
  const int limit = std::min(options.maxLength > 0 ? options.maxLength : natural, maxLength);

  std::vector<Path> live{{.tokens = {startToken}, .score = 0}};
  std::vector<Hypothesis> finished;
  bool leaderFinished = false;
  for (int t = 1; !live.empty() && std::ssize(finished) < k; ++t) {
    std::vector<Path> all;
    const Token banned = t == 1 ? endToken : noToken;
    for (const Path &path : live) {
      const auto scores = logSoftmax(logits(vocabulary, source, path.tokens), banned);
      for (Token token = 0; token < vocabulary; ++token) {
        if (token == banned)
          continue;
        all.push_back(
            {.tokens = path.tokens, .score = path.score + scores[token], .birth = all.size()});
        all.back().tokens.push_back(token);
      }
    }
    std::ranges::sort(all, {}, [](const Path &path) { return std::pair(-path.score, path.birth); });

    live.clear();
    for (int rank = 0; rank < 2 * k && rank < std::ssize(all); ++rank) {
      const auto &[tokens, score, birth] = all[rank];
      const bool ended = tokens.back() == endToken;
      if (!ended && t < limit) {
        if (std::ssize(live) < k)
          live.push_back(all[rank]);
      } else if (rank < k) {
        finished.push_back({.tokens = {tokens.begin() + 1, tokens.end() - (ended ? 1 : 0)},
                            .score = score / std::pow(t, double{options.lengthPenalty}),
                            .ending = ended ? Ending::EndToken : Ending::LengthLimit});
      }
    }
    leaderFinished |= options.lengthPenalty == 0 && all.front().tokens.back() == endToken;
    if (leaderFinished && std::ssize(finished) >= options.nBest)
      break;
  }
  std::ranges::sort(finished, std::greater(), &Hypothesis::score);
  return finished;
}

inline Hypothesis naiveSearch(int vocabulary, const Sequence &source,
                              const SearchOptions &options) {
  return naiveRanking(vocabulary, source, options).front();
}

} // namespace heddle::runtime::fake
