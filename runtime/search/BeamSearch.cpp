#include "runtime/search/BeamSearch.h"

#include <algorithm>
#include <cmath>

namespace heddle::runtime {

BeamSearch::BeamSearch(const heddle_program &program, const SearchOptions &options,
                       History &history)
    : history(&history), startToken(static_cast<Token>(program.start_token)),
      endToken(static_cast<Token>(program.end_token)),
      vocabulary(program.vocabulary[HEDDLE_TARGET]), beamSize(options.beamSize),
      lengthPenalty(options.lengthPenalty) {
  beams.reserve(beamSize);
  parents.reserve(beamSize);
  ranked.reserve(static_cast<std::size_t>(beamSize) * candidatesNeeded(program, beamSize));
  winner.tokens.reserve(program.max_length);
}

int BeamSearch::candidatesNeeded(const heddle_program &program, int beamSize) {
  // The usual 2K is more than one row can use: K to go on, and its one end token. A greedy search
  // that takes the end token does not go on at all.
  const int wanted = beamSize == 1 ? 1 : beamSize + 1;
  return static_cast<int>(std::min<std::int64_t>(wanted, program.vocabulary[HEDDLE_TARGET]));
}

void BeamSearch::start(int lengthLimit) {
  limit = lengthLimit;
  length = finished = 0;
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
    winner.tokens.clear();
    winner.score = 0;
    winner.ending = Ending::NonFinite;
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
  if (finished >= beamSize || (lengthPenalty == 0 && ends(ranked.front())))
    ranked.clear();
  std::erase_if(ranked, ends);
  replaceBeams(firstK());
}

/// Leaves the best 2K continuations in `ranked`, best first. Fails if the model's answer is unfit.
bool BeamSearch::rank(const Candidates &candidates) {
  ranked.clear();
  for (int i = 0; i < std::ssize(candidates.tokens); ++i) {
    const Beam &beam = beams[i / candidates.width];
    const Token token = candidates.tokens[i];
    const float score = beam.score + candidates.logProbabilities[i];
    // Comparisons with NaN can leave a kernel's list of ids unfilled.
    if (token < 0 || token >= vocabulary)
      return false;
    // A banned token is still listed when the whole vocabulary is.
    if (token == banned())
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
  if (++finished > 1 && score <= winner.score)
    return;
  winner.score = score;
  winner.ending = continuation.token == endToken ? Ending::EndToken : Ending::LengthLimit;
  winner.tokens.resize(length - 1);
  history->trace(continuation.parent, winner.tokens);
  for (std::int32_t &entry : winner.tokens)
    entry = history->token(entry);
  if (winner.ending == Ending::LengthLimit)
    winner.tokens.push_back(continuation.token);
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
