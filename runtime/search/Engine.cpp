#include "runtime/search/Engine.h"

#include "runtime/support/Error.h"

#include <algorithm>

namespace heddle::runtime {
namespace {

/// The caches are sized for a full batch of sentences this long, twice a newspaper's average.
constexpr std::int64_t plannedSourceLength = 64;
/// More rows than this gain no speed, and their logits could outgrow a kernel's 32-bit indices.
constexpr int maxStepRows = 4096;

/// With this many tokens in a cache, huge pages waste little and save many misses of the TLB.
constexpr int slotsWorthHugePages = 1024;

/// Beside urgent sentences, the others keep one in so many of a step's rows. With fewer, most of a
/// step on a CPU would go to reading the weights.
constexpr int crowdingFactor = 8;

int withWaiting(int seats) { return seats + (seats / 4); }

BatchOptions checked(BatchOptions batch, int beamSize) {
  if (batch.size < 1)
    throw Error("the batch size is {}, and must be at least 1", batch.size);
  batch.size = std::min(batch.size, maxStepRows / beamSize);
  const int allBeams = batch.size * beamSize;
  batch.rows = batch.rows > 0 ? std::clamp(batch.rows, beamSize, allBeams) : allBeams;
  return batch;
}

} // namespace

Engine::Engine(const Model &model, const SearchOptions &search, const BatchOptions &batchOptions)
    : program(model.program), device(model.device), rules(program, search),
      chooser(rules, model.device), batch(checked(batchOptions, search.beamSize)),
      capacity(planCaches()), runner(model, capacity), sourceSlots(capacity.source),
      history(capacity.target) {
  const int count = withWaiting(batch.size);
  sentences.reserve(count);
  for (int i = 0; i < count; ++i)
    addSpare();
  // A CPU has no kernels to load, and is better off touching only the memory that it comes to need.
  if (model.device.gpuStatus()) {
    const std::int64_t encodeTokens =
        std::max<std::int64_t>(batch.encodeTokens, program.max_length);
    runner.warmUp(static_cast<int>(std::min<std::int64_t>(encodeTokens, capacity.source)),
                  batch.rows, storage.front().search.candidatesNeeded());
  }
}

void Engine::addSpare() {
  Sentence &sentence = storage.emplace_back(BeamSearch(rules, chooser, device, history));
  sentence.source.reserve(program.max_length);
  sentence.slots.reserve(program.max_length);
  spare.push_back(&sentence);
}

int Engine::targetSlots(std::int64_t inputLength, int lengthLimit) const {
  return BeamSearch::slotsNeeded(rules.options.beamSize, lengthLimit) +
         (hasSource(program) ? 0 : static_cast<int>(inputLength));
}

CacheSlots Engine::planCaches() const {
  const auto plan = [&](heddle_domain cache, int seats, std::int64_t typical,
                        std::int64_t longest) {
    const std::int64_t affordable =
        batch.cacheBytes / std::max<std::int64_t>(program.row_bytes[cache], 1);
    return static_cast<int>(std::max(longest, std::min(typical * withWaiting(seats), affordable)));
  };
  const std::int64_t usual = std::min(plannedSourceLength, program.max_length);
  const int most = static_cast<int>(program.max_length), wanted = rules.options.maxLength;
  // A prompt has only the positions that the longest output leaves it.
  const int longestOutput = wanted > 0 ? std::min(wanted, most) : most;
  // Huge pages soon make all of the source cache resident, so it does not grow for the sentences
  // that replace dropped beams. They use the room that those of ordinary length leave.
  const int wholeSearches = batch.rows / rules.options.beamSize;
  return {
      .source = plan(HEDDLE_SOURCE_CACHE, wholeSearches, plannedSourceLength, program.max_length),
      .target = plan(HEDDLE_TARGET_CACHE, batch.size, targetSlots(usual, rules.lengthLimit(usual)),
                     targetSlots(most + 1 - longestOutput, longestOutput))};
}

/// Newcomers are encoded together. The first needs a free seat, and others then join it while there
/// is room.
bool Engine::hasRoom() const {
  if (searching() >= withWaiting(batch.size) || searching() - newcomers >= batch.size)
    return false;
  const int beamSize = rules.options.beamSize;
  int rows = beamSize;
  for (const Sentence *sentence : std::span(sentences).first(searching() - newcomers))
    rows += sentence->search.plannedRows();
  return rows <= batch.rows && rows + (newcomers * beamSize) <= withWaiting(batch.rows);
}

/// A sentence whose beams have grown in number can cost a later one its seat for a while. Beside
/// urgent sentences, the rest get at least one seat and as many rows as those, if there is room.
int Engine::countSeated() const {
  int urgentRows = 0;
  for (const Sentence *sentence : sentences)
    urgentRows += sentence->isUrgent ? sentence->search.plannedRows() : 0;
  const int otherRows = std::max({urgentRows, batch.rows / crowdingFactor, rules.options.beamSize});
  const int mostRows = urgentRows > 0 ? std::min(batch.rows, urgentRows + otherRows) : batch.rows;

  int count = 0;
  for (int rows = 0; count < std::min(searching(), batch.size); ++count)
    if (rows += sentences[count]->search.plannedRows(); rows > mostRows)
      break;
  return count;
}

bool Engine::tryAdd(std::int64_t id, std::span<const Token> source,
                    const Constraints &constraints) {
  if (constraints.aligned) {
    toAlign.push_back(
        {.id = id, .source = {source.begin(), source.end()}, .target = *constraints.aligned});
    return true;
  }
  if (!constraints.isUrgent && !hasRoom())
    return false;
  checkSequence(program, inputSide(program), source);
  checkPrefix(constraints.prefix, program);
  const std::int64_t length = std::ssize(source), sourceLength = hasSource(program) ? length : 0;
  // A prompt's last token is read by its first step, and so cannot be shared.
  const int shared = std::min(constraints.frame.before, static_cast<int>(length - 1));
  const std::span prefix = source.first(hasSource(program) ? 0 : shared);
  const int reservation =
      targetSlots(length - std::ssize(prefix), rules.lengthLimit(length, constraints));
  const auto fits = [&] {
    return sourceLength <= sourceSlots.available() &&
           reservation + prefixes.slotsToAdd(prefix) <=
               capacity.target - reservedTargetSlots - prefixes.reservedSlots();
  };
  if (!fits() && sentences.empty())
    prefixes.dropUnused();
  if (!fits())
    return false;

  if (spare.empty())
    addSpare();
  Sentence &sentence = *sentences.emplace_back(spare.back());
  spare.pop_back();
  ++newcomers;
  reservedTargetSlots += reservation;
  sentence.id = id;
  sentence.reservation = reservation;
  sentence.isUrgent = constraints.isUrgent;
  sentence.cancelled = constraints.cancelled;
  sentence.source.assign(source.begin(), source.end());
  sentence.slots.resize(sourceLength);
  std::ranges::generate(sentence.slots, [&] { return sourceSlots.take(); });
  sentence.prefix = prefixes.acquire(prefix);
  sentence.search.start(source, constraints, sentence.prefix, static_cast<int>(prefix.size()));
  return true;
}

void Engine::step(const ResultHandler &onResult) {
  for (const auto &[id, source, target] : std::exchange(toAlign, {}))
    onResult(id, {{}, /*runnersUp=*/{}, runner.align(source, target)});
  dropCancelled(onResult);
  if (sentences.empty())
    return;
  encodeNewcomers();
  putUrgentFirst();

  const auto seated = std::span(sentences).first(countSeated());
  int rows = 0;
  int width = 0;
  bool scored = false;
  for (const Sentence *sentence : seated) {
    rows += sentence->search.rows();
    width = std::max(width, sentence->search.candidatesNeeded());
    scored = scored || sentence->search.needsScores();
  }
  table.reset(rows);
  for (const Sentence *sentence : seated)
    sentence->search.addRows(table, table.addList(sentence->slots));

  const Candidates candidates = runner.step(table, width, scored);

  int firstRow = 0;
  for (Sentence *&sentence : seated) {
    const int ownRows = sentence->search.rows();
    sentence->search.advance(candidates.slice(firstRow, ownRows));
    firstRow += ownRows;
    if (sentence->search.rows() == 0) {
      onResult(sentence->id, sentence->search.outcome());
      retire(*std::exchange(sentence, nullptr));
    }
  }
  std::erase(sentences, nullptr);
}

void Engine::dropCancelled(const ResultHandler &onResult) {
  const int firstNewcomer = searching() - newcomers;
  for (int i = 0; i < searching(); ++i) {
    Sentence &sentence = *sentences[i];
    if (sentence.cancelled == nullptr || !*sentence.cancelled)
      continue;
    sentence.search.abandon();
    onResult(sentence.id, {});
    retire(*std::exchange(sentences[i], nullptr));
    newcomers -= i >= firstNewcomer ? 1 : 0;
  }
  std::erase(sentences, nullptr);
}

void Engine::encodeNewcomers() {
  if (sourceSlots.inUse() >= slotsWorthHugePages)
    runner.expectManySources();
  while (newcomers > 0) {
    groupTokens.clear();
    groupSlots.clear();
    groupPrefilled.clear();
    std::int64_t tokens = 0;
    for (const Sentence *sentence : std::span(sentences).last(newcomers)) {
      // The first prompt to have a prefix fills its slots, and the others only read them.
      const std::span prompt = sentence->search.promptSlots();
      const int prefilled = history.countPrefilled(prompt);
      tokens += std::ssize(sentence->source) - prefilled;
      if (tokens > batch.encodeTokens && !groupTokens.empty())
        break;
      history.markPrefilled(prompt);
      groupPrefilled.push_back(prefilled);
      groupSlots.push_back(hasSource(program) ? sentence->slots : prompt);
      groupTokens.emplace_back(sentence->source.data(), groupSlots.back().size());
    }
    if (hasSource(program))
      runner.encode(groupTokens, groupSlots);
    else
      runner.prefill(groupTokens, groupSlots, groupPrefilled);
    newcomers -= static_cast<int>(groupTokens.size());
  }
}

void Engine::putUrgentFirst() {
  auto place = sentences.begin();
  for (auto each = place; each != sentences.end(); ++each)
    if ((*each)->isUrgent)
      std::rotate(place++, each, each + 1);
}

void Engine::retire(Sentence &sentence) {
  // Backwards, so that the next sentence takes them in the same order and reads them in runs.
  for (; !sentence.slots.empty(); sentence.slots.pop_back())
    sourceSlots.give(sentence.slots.back());
  prefixes.release(sentence.prefix);
  reservedTargetSlots -= sentence.reservation;
  spare.push_back(&sentence);
}

} // namespace heddle::runtime
