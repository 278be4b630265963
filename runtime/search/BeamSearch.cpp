#include "runtime/search/BeamSearch.h"

#include <algorithm>
#include <cmath>

namespace heddle::runtime {

BeamSearch::BeamSearch(const heddle_program &program, const SearchOptions &options,
                       History &history)
    : history(&history), startToken(static_cast<Token>(program.start_token)),
      endToken(static_cast<Token>(program.end_token)),
      vocabulary(program.vocabulary[HEDDLE_TARGET]), beamSize(options.beamSize),
      nBest(options.nBest), lengthPenalty(options.lengthPenalty) {
  beams.reserve(beamSize);
  parents.reserve(beamSize);
  ranked.reserve(static_cast<std::size_t>(beamSize) * (beamSize + 2));
  found.tokens.reserve(program.max_length);
}

int BeamSearch::candidatesNeeded() const {
  // The usual 2K is more than one row can use: K to go on, and its one end token. A greedy search
  // that takes the end token does not go on at all.
  const int wanted = (beamSize == 1 ? 1 : beamSize + 1) + (excluded == noToken ? 0 : 1);
  return static_cast<int>(std::min<std::int64_t>(wanted, vocabulary));
}

void BeamSearch::start(int lengthLimit, Token excludedToken) {
  limit = lengthLimit;
  excluded = excludedToken;
  length = finished = 0;
  leaderFinished = false;
  found.runnersUp.clear();
  beams.push_back({.last = history->extend(noSlot, startToken), .score = 0});
}

void BeamSearch::addRows(Table &table, heddle_span sourceKeys) const {
  for (const Beam &beam : beams) {
    const heddle_span targetKeys = table.addList(length + 1);
    history->trace(beam.last, table.list(targetKeys));
    table.addRow({.token = history->token(beam.last),
                  .position = length,
                  .slot = beam.last,
                  .banned = banned(),
                  .keys = {sourceKeys, targetKeys}});
  }
}

void BeamSearch::advance(const Candidates &candidates) {
  if (!rank(candidates)) {
    found.tokens.clear();
    found.runnersUp.clear();
    found.score = 0;
    found.ending = Ending::NonFinite;
    replaceBeams({});
    return;
  }

  const bool atLimit = ++length == limit;
  const auto ends = [&](const Continuation &next) { return atLimit || next.token == endToken; };
  const auto firstK = [&] {
    return std::span(ranked).first(std::min<std::size_t>(beamSize, ranked.size()));
  };
  for (const Continuation &next : firstK())
    if (ends(next))
      finish(next);

  // Without a penalty scores only fall, so nothing can overtake a leader that has finished.
  leaderFinished = leaderFinished || (lengthPenalty == 0 && ends(ranked.front()));
  if (finished >= (leaderFinished ? nBest : beamSize))
    ranked.clear();
  std::erase_if(ranked, ends);
  replaceBeams(firstK());
}

/// Leaves the best 2K continuations in `ranked`, best first. Fails if the model's answer is unfit.
bool BeamSearch::rank(const Candidates &candidates) {
  ranked.clear();
  const int needed = candidatesNeeded();
  for (int i = 0; i < std::ssize(candidates.tokens); ++i) {
    if (i % candidates.width >= needed)
      continue;
    const Beam &beam = beams[i / candidates.width];
    const Token token = candidates.tokens[i];
    const float score = beam.score + candidates.logProbabilities[i];
    // Comparisons with NaN can leave a kernel's list of ids unfilled.
    if (token < 0 || token >= vocabulary)
      return false;
    // A banned token is still listed when the whole vocabulary is.
    if (token == banned() || token == excluded)
      continue;
    if (!std::isfinite(score))
      return false;
    ranked.push_back({.parent = beam.last, .token = token, .score = score, .order = i});
  }

  const auto kept = ranked.begin() + std::min(2 * std::ptrdiff_t{beamSize}, std::ssize(ranked));
  std::ranges::partial_sort(ranked, kept, [](const Continuation &a, const Continuation &b) {
    return a.score != b.score ? a.score > b.score : a.order < b.order;
  });
  ranked.erase(kept, ranked.end());
  return !ranked.empty();
}

void BeamSearch::finish(const Continuation &continuation) {
  const double score = continuation.score / std::pow(length, double{lengthPenalty});
  const bool isFirst = ++finished == 1;
  const bool isBest = isFirst || score > found.score;
  if (nBest > 1 && !isFirst) {
    std::vector<Hypothesis> &others = found.runnersUp;
    if (isBest) {
      others.insert(others.begin(), found);
    } else {
      const auto place =
          std::ranges::upper_bound(others, score, std::greater(), &Hypothesis::score);
      record(continuation, score, *others.emplace(place));
    }
    others.resize(std::min(finished, nBest) - 1);
  }
  if (isBest)
    record(continuation, score, found);
}

void BeamSearch::record(const Continuation &continuation, double score,
                        Hypothesis &hypothesis) const {
  hypothesis.score = score;
  hypothesis.ending = continuation.token == endToken ? Ending::EndToken : Ending::LengthLimit;
  hypothesis.tokens.resize(length - 1);
  history->trace(continuation.parent, hypothesis.tokens);
  for (std::int32_t &entry : hypothesis.tokens)
    entry = history->token(entry);
  if (hypothesis.ending == Ending::LengthLimit)
    hypothesis.tokens.push_back(continuation.token);
}

void BeamSearch::replaceBeams(std::span<const Continuation> survivors) {
  std::swap(beams, parents);
  beams.clear();
  for (const Continuation &next : survivors)
    beams.push_back({.last = history->extend(next.parent, next.token), .score = next.score});
  for (const Beam &parent : parents)
    history->release(parent.last);
}

} // namespace heddle::runtime
