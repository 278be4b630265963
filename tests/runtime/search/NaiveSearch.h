#pragma once

#include "runtime/search/Search.h"
#include "tests/runtime/FakeProgram.h"

#include <algorithm>
#include <cmath>

namespace heddle::runtime::fake {

/// Whether the options forbid `tokens` to end as they do.
inline bool breaksRules(const Sequence &tokens, const SearchOptions &options) {
  const auto endsWith = [&](std::span<const Token> end) {
    return end.size() <= tokens.size() &&
           std::ranges::equal(end, std::span(tokens).last(end.size()));
  };
  const std::size_t n = options.noRepeatNgram.value_or(0);
  for (std::size_t first = 0; n > 0 && first + n < tokens.size(); ++first)
    if (endsWith(std::span(tokens).subspan(first, n)))
      return true;
  return std::ranges::any_of(options.banned, endsWith);
}

/// What each token adds to the score of `history`.
inline std::vector<float> naiveScores(int vocabulary, const Sequence &source,
                                      const Sequence &history, Token banned,
                                      const SearchOptions &options) {
  const std::vector<float> raw = logits(vocabulary, source, history);
  std::vector<float> scores = logSoftmax(raw, banned);
  const float penalty = options.repetitionPenalty.value_or(1);
  for (Token token = 0; token < vocabulary && penalty != 1; ++token) {
    const float x = options.beamSize == 1 ? raw[token] : scores[token];
    if (std::ranges::count(history, token) > 0)
      scores[token] += (x < 0 ? x * penalty : x / penalty) - x;
  }
  return scores;
}

/// Makes the probabilities of the tokens that may follow `history` add up to 1.
inline void renormalize(std::vector<float> &scores, Sequence history,
                        const SearchOptions &options) {
  double total = 0;
  history.push_back(0);
  for (Token &token = history.back(); token < std::ssize(scores); ++token)
    total += breaksRules(history, options) ? 0 : std::exp(scores[token]);
  for (float &score : scores)
    score -= static_cast<float>(std::log(total));
}

/// The margin that `options` mean. Only a model with a source is taken to translate.
inline float marginOf(const SearchOptions &options, bool translates, bool stopsAtBound) {
  const bool drops =
      translates && options.nBest == 1 && options.lengthPenalty.value_or(1) <= 1 && !stopsAtBound;
  return options.beamMargin.value_or(drops ? defaultBeamMargin({}) : INFINITY);
}

/// Beam search on the fake model, with whole sequences and the whole vocabulary. Gives
/// all that finished, best first. `given` is what comes before the first generated token. Of
/// `model`, it follows only the stopping and the renormalizing.
inline std::vector<Hypothesis> naiveRanking(int vocabulary, const Sequence &source,
                                            const SearchOptions &options,
                                            const Sequence &given = {startToken},
                                            Sequence forced = {},
                                            const heddle_generation &model = noRules) {
  struct Path {
    Sequence tokens;
    float score;
    /// Ties go to the path that was made first.
    std::size_t birth = 0;
  };
  const int k = options.beamSize;
  const int natural = (3 * static_cast<int>(source.size())) + 16;
  const int limit = std::min(options.maxLength > 0 ? options.maxLength : natural,
                             maxLength + 1 - static_cast<int>(given.size()));
  if (options.firstToken)
    forced.insert(forced.begin(), *options.firstToken);

  std::vector<Path> live{{.tokens = given, .score = 0}};
  std::vector<Hypothesis> finished;
  bool leaderFinished = false;
  const double penalty = options.lengthPenalty.value_or(1);
  const auto divisor = [&](int t) {
    return std::pow(options.paperLengthPenalty ? (5.0 + t) / 6 : t, penalty);
  };
  for (int t = 1; !live.empty(); ++t) {
    std::vector<Path> all;
    const int least = options.minLength.value_or(options.firstToken ? 2 : 1);
    const Token banned = t <= least ? endToken : noToken;
    const bool endsByForce = t == limit && options.lastToken;
    const Token only = endsByForce               ? *options.lastToken
                       : t <= std::ssize(forced) ? forced[t - 1]
                                                 : noToken;
    for (const Path &path : live) {
      const bool sharesEnd = model.renormalizing != HEDDLE_RENORMALIZE_NOTHING;
      auto scores =
          naiveScores(vocabulary, source, path.tokens, sharesEnd ? banned : noToken, options);
      if (model.renormalizing == HEDDLE_RENORMALIZE_ALL)
        renormalize(scores, path.tokens, options);
      for (Token token = 0; token < vocabulary; ++token) {
        Sequence tokens = path.tokens;
        tokens.push_back(token);
        if (token == only)
          all.push_back({.tokens = tokens, .score = path.score, .birth = all.size()});
        else if (only == noToken && token != banned && !breaksRules(tokens, options))
          all.push_back(
              {.tokens = tokens, .score = path.score + scores[token], .birth = all.size()});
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
        finished.push_back(
            {.tokens = {tokens.begin() + std::ssize(given), tokens.end() - (ended ? 1 : 0)},
             .score = score / divisor(t),
             .ending = ended && !endsByForce ? Ending::EndToken : Ending::LengthLimit});
      }
    }
    std::ranges::sort(finished, std::greater(), &Hypothesis::score);
    leaderFinished |= penalty == 0 && all.front().tokens.back() == endToken;
    if (leaderFinished && std::ssize(finished) >= options.nBest)
      break;
    double best = live.empty() ? 0 : live[0].score;
    if (!finished.empty())
      best = std::max(best, finished[0].score * divisor(t));
    const float margin = marginOf(options, !source.empty(), model.stopping == HEDDLE_STOP_AT_BOUND);
    std::erase_if(live, [&](const Path &path) { return path.score < best - margin; });
    if (std::ssize(finished) < k || live.empty())
      continue;
    const int length = model.stopping == HEDDLE_STOP_AT_BOUND && penalty > 0 ? limit : t;
    const Hypothesis &rival = finished[model.stopping == HEDDLE_STOP_AT_BEST ? 0 : k - 1];
    if (k == 1 || model.stopping == HEDDLE_STOP_AT_ONCE ||
        live[0].score / divisor(length) <= rival.score)
      break;
  }
  return finished;
}

inline Hypothesis naiveSearch(int vocabulary, const Sequence &source,
                              const SearchOptions &options) {
  return naiveRanking(vocabulary, source, options).front();
}

} // namespace heddle::runtime::fake
