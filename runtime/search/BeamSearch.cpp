#include "runtime/search/BeamSearch.h"

#include "runtime/support/Random.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace heddle::runtime {

BeamSearch::BeamSearch(const Rules &rules, Chooser &chooser, Device &device, History &history)
    : rules(&rules), chooser(&chooser), history(&history),
      endToken(static_cast<Token>(rules.program.end_token)), beamSize(rules.options.beamSize),
      nBest(rules.options.nBest), rescorer(rules.program, device, history) {
  const std::int64_t longest = rules.program.max_length;
  forced.reserve(longest + 1);
  prompt.reserve(hasSource(rules.program) ? 1 : longest);
  context.reserve(rules.readsContext() ? longest : 0);
  beams.reserve(beamSize);
  parents.reserve(beamSize);
  finishedScores.reserve(beamSize + 1);
  ranked.reserve(static_cast<std::size_t>(beamSize) * (beamSize + 1 + rules.otherStops.size()));
  found.tokens.reserve(longest);
}

int BeamSearch::candidatesNeeded() const {
  return chooser->candidatesNeeded(excluded == noToken ? 0 : 1);
}

void BeamSearch::start(std::span<const Token> input, const Constraints &constraints, Slot shared,
                       int sharedLength) {
  minLength = rules->minLength(std::ssize(input), constraints);
  limit = rules->lengthLimit(std::ssize(input), constraints);
  excluded = constraints.banned;
  nBest = constraints.keepsAllFinished ? beamSize : rules->options.nBest;
  margin = rules->beamMargin(nBest);
  const Token firstToken = rules->firstToken(constraints);
  forced.assign(firstToken == noToken ? 0 : 1, firstToken);
  forced.insert(forced.end(), constraints.prefix.begin(), constraints.prefix.end());
  seed =
      std::accumulate(input.begin(), input.end(), constraints.seed, hashOf<std::uint64_t, Token>);
  length = finished = 0;
  leaderFinished = false;
  finishedScores.clear();
  found.runnersUp.clear();
  found.answers.clear();
  questioner = constraints.questioner;

  const auto startToken = static_cast<Token>(rules->program.start_token);
  const std::span given = hasSource(rules->program) ? std::span(&startToken, 1) : input;
  const Slot last = history->extend(shared, given.subspan(sharedLength));
  prompt.resize(given.size());
  history->trace(last, prompt);
  prompt.pop_back();
  beams.push_back({.last = last, .score = 0});
}

void BeamSearch::addRows(Table &table, heddle_span sourceKeys) const {
  if (rescorer.busy())
    rescorer.addRow(table, sourceKeys);
  const int position = static_cast<int>(prompt.size()) + length;
  for (const Beam &beam : beams) {
    const heddle_span targetKeys = table.addList(position + 1);
    history->trace(beam.last, table.list(targetKeys));
    table.addRow({.token = history->token(beam.last),
                  .position = position,
                  .slot = beam.last,
                  .banned = columnOf(rules->program, rules->stepBan(isTooEarlyToEnd())),
                  .keys = {sourceKeys, targetKeys}});
  }
}

void BeamSearch::advance(const Candidates &candidates) {
  if (rescorer.busy()) {
    rescorer.advance(candidates, found);
    return;
  }
  if (!rank(candidates)) {
    found.tokens.clear();
    found.runnersUp.clear();
    found.score = 0;
    found.ending = Ending::NonFinite;
    replaceBeams({});
    return;
  }

  const bool atLimit = ++length == limit;
  const auto ends = [&](const Continuation &next) { return atLimit || rules->stopsAt(next.token); };
  const auto firstK = [&] {
    return std::span(ranked).first(std::min<std::size_t>(beamSize, ranked.size()));
  };
  for (const Continuation &next : firstK())
    if (ends(next))
      finish(next);

  // Without a penalty scores only fall, so nothing can overtake a leader that has finished.
  leaderFinished = leaderFinished || (rules->lengthPenalty == 0 && ends(ranked.front()));
  std::erase_if(ranked, ends);
  if (!ranked.empty() && mayStop(ranked.front().score))
    ranked.clear();
  dropStragglers();
  replaceBeams(firstK());
  if (beams.empty() && questioner && hasSource(rules->program))
    rescorer.start(questioner, found, limit);
}

void BeamSearch::abandon() {
  replaceBeams({});
  rescorer.abandon();
}

/// `bestLive` is the log-probability of the best hypothesis that has not finished.
bool BeamSearch::mayStop(float bestLive) const {
  if (leaderFinished)
    return finished >= nBest;
  if (finished < beamSize)
    return false;
  if (rules->stopping == HEDDLE_STOP_AT_ONCE)
    return true;
  const bool gainsByGrowing = rules->stopping == HEDDLE_STOP_AT_BOUND && rules->lengthPenalty > 0;
  return bestLive / rules->lengthDivisor(gainsByGrowing ? limit : length) <=
         (rules->stopping == HEDDLE_STOP_AT_BEST ? finishedScores.front() : finishedScores.back());
}

void BeamSearch::dropStragglers() {
  if (ranked.empty())
    return;
  double best = ranked.front().score;
  if (finished > 0)
    best = std::max(best, finishedScores.front() * rules->lengthDivisor(length));
  std::erase_if(ranked, [&](const Continuation &next) { return next.score < best - margin; });
}

Token BeamSearch::forcedToken() const {
  if (length + 1 == limit && rules->lastToken != noToken)
    return rules->lastToken;
  return length < std::ssize(forced) ? forced[length] : noToken;
}

std::span<const Token> BeamSearch::contextOf(const Beam &beam) {
  if (rules->readsContext()) {
    context.resize(prompt.size() + length + 1);
    history->spell(beam.last, context);
  }
  return context;
}

/// Leaves the best continuations in `ranked`, best first: K to go on, and K for each stop token.
/// Fails if the model's answer is unfit.
bool BeamSearch::rank(const Candidates &candidates) {
  ranked.clear();
  const Token earlyEnd = isTooEarlyToEnd() ? endToken : noToken;
  const Choice only{.token = forcedToken(), .logProbability = 0};
  for (std::size_t row = 0; row < beams.size(); ++row) {
    const Beam &beam = beams[row];
    const std::span<const Choice> choices =
        only.token != noToken ? std::span(&only, 1)
                              : chooser->choose({.candidates = candidates.slice(row, 1),
                                                 .context = contextOf(beam),
                                                 .bans = {earlyEnd, excluded},
                                                 .stepBan = rules->stepBan(isTooEarlyToEnd()),
                                                 .width = candidatesNeeded(),
                                                 .randomBits = hashOf(seed, length)});
    if (choices.empty())
      return false;
    for (const auto [token, logProbability] : choices) {
      ranked.push_back({.parent = beam.last,
                        .token = token,
                        .score = beam.score + logProbability,
                        .order = static_cast<int>(ranked.size())});
      if (!std::isfinite(ranked.back().score))
        return false;
    }
  }

  const std::ptrdiff_t enough = (2 + std::ssize(rules->otherStops)) * beamSize;
  const auto kept = ranked.begin() + std::min(enough, std::ssize(ranked));
  std::ranges::partial_sort(ranked, kept, [](const Continuation &a, const Continuation &b) {
    return a.score != b.score ? a.score > b.score : a.order < b.order;
  });
  ranked.erase(kept, ranked.end());
  return true;
}

void BeamSearch::finish(const Continuation &continuation) {
  const double score = rules->needsScores() ? continuation.score / rules->lengthDivisor(length) : 0;
  const bool isFirst = ++finished == 1;
  finishedScores.insert(std::ranges::upper_bound(finishedScores, score, std::greater()), score);
  finishedScores.resize(std::min(finished, beamSize));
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
  const bool wasForced = length == limit && rules->lastToken != noToken;
  hypothesis.ending =
      rules->stopsAt(continuation.token) && !wasForced ? Ending::EndToken : Ending::LengthLimit;
  hypothesis.tokens.resize(length - 1);
  history->spell(continuation.parent, hypothesis.tokens);
  if (!rules->stopsAt(continuation.token))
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
