#pragma once

#include "runtime/exec/Runner.h"
#include "runtime/search/BeamSearch.h"
#include "runtime/search/PrefixCache.h"

#include <cstdint>
#include <deque>
#include <functional>
#include <utility>
#include <vector>

namespace heddle::runtime {

struct BatchOptions {
  /// Most sentences decoded at once.
  int size = 32;
  /// Most rows in a step, unless one sentence has more. With 0 there is room for all beams of
  /// `size` sentences. With fewer, the rows of beams that were dropped go to further sentences.
  int rows = 0;
  /// Most tokens in a call to `encode`, unless one sentence has more. Past a few hundred rows a
  /// GEMM gains nothing, and its activations leave the cache.
  int encodeTokens = 512;
  /// Most bytes in each cache, unless the longest sentence needs more.
  std::int64_t cacheBytes = std::int64_t{1} << 30;
};

/// Told a sentence's id and its translation, which lasts only for the call.
using ResultHandler = std::function<void(std::int64_t id, const Outcome &)>;

/// Decodes a batch whose sentences come and go, on one thread.
///
/// It holds a few more sentences than it decodes. They are encoded together, which makes for a
/// better GEMM than one at a time, and each takes a seat in the step after one is vacated.
/// A sentence is admitted only if the caches can hold it at its length limit, so a step never
/// runs out of slots. Prompts share the slots of their frame's opening, which outlasts them.
///
/// An urgent sentence waits only for room in the caches, and most others stand aside until it has
/// finished, since a step's time grows with its rows.
class Engine {
public:
  /// Throws Error if an option is out of range.
  Engine(const Model &model, const SearchOptions &search, const BatchOptions &batch);
  Engine(const Engine &) = delete;
  Engine &operator=(const Engine &) = delete;

  /// The sentences added and not yet finished.
  [[nodiscard]] int size() const { return searching() + static_cast<int>(toAlign.size()); }
  [[nodiscard]] int slotsInUse() const { return sourceSlots.inUse() + history.inUse(); }

  /// Adds a sentence, unless it has to wait for others to finish; an empty engine takes any.
  /// Throws Error if the model cannot take it at all. Without a source, `source` is the prompt.
  bool tryAdd(std::int64_t id, std::span<const Token> source, const Constraints &constraints = {});

  /// Encodes the newcomers, and decodes a token of each seated sentence.
  void step(const ResultHandler &onResult);

  Stopwatch &stopwatch() { return runner.stopwatch(); }

private:
  struct Sentence {
    explicit Sentence(BeamSearch search) : search(std::move(search)) {}

    BeamSearch search;
    std::int64_t id = 0;
    Sequence source;
    std::vector<Slot> slots;
    /// The last slot of the prefix that its prompt shares, or noSlot.
    Slot prefix = noSlot;
    /// The target slots that it may come to need besides.
    int reservation = 0;
    bool isUrgent = false;
    const std::atomic<bool> *cancelled = nullptr;
  };

  struct GivenPair {
    std::int64_t id;
    Sequence source, target;
  };

  [[nodiscard]] int searching() const { return static_cast<int>(sentences.size()); }
  [[nodiscard]] int targetSlots(std::int64_t inputLength, int lengthLimit) const;
  [[nodiscard]] CacheSlots planCaches() const;
  [[nodiscard]] bool hasRoom() const;
  [[nodiscard]] int countSeated() const;
  void addSpare();
  void dropCancelled(const ResultHandler &onResult);
  void encodeNewcomers();
  void putUrgentFirst();
  void retire(Sentence &sentence);

  const heddle_program &program;
  Device &device;
  Rules rules;
  Chooser chooser;
  BatchOptions batch;
  CacheSlots capacity;
  Runner runner;
  SlotPool sourceSlots;
  History history;
  PrefixCache prefixes{history};
  int reservedTargetSlots = 0;

  /// Only urgent sentences make it grow.
  std::deque<Sentence> storage;
  std::vector<Sentence *> spare;
  /// The urgent ones and then the rest, each in order of arrival. The first are seated. The last
  /// `newcomers` are unencoded, and not yet in that order.
  std::vector<Sentence *> sentences;
  int newcomers = 0;
  /// These take no seat, and are done with in the next step.
  std::vector<GivenPair> toAlign;

  std::vector<std::span<const Token>> groupTokens;
  std::vector<std::span<const Slot>> groupSlots;
  std::vector<int> groupPrefilled;
  Table table;
};

} // namespace heddle::runtime
