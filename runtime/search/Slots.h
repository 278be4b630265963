#pragma once

#include "runtime/support/Sequence.h"

#include <algorithm>
#include <cassert>
#include <span>
#include <utility>
#include <vector>

namespace heddle::runtime {

/// The free list of a cache. A new slot is opened only when no used one is free, so the memory
/// touched is that of the most slots ever held, however large the cache.
class SlotPool {
public:
  explicit SlotPool(int capacity) : capacity(capacity) { returned.reserve(capacity); }

  /// Requires that one is available.
  Slot take() {
    assert(available() > 0);
    if (returned.empty())
      return opened++;
    const Slot slot = returned.back();
    returned.pop_back();
    return slot;
  }

  void give(Slot slot) { returned.push_back(slot); }

  [[nodiscard]] int inUse() const { return opened - static_cast<int>(returned.size()); }
  [[nodiscard]] int available() const { return capacity - inUse(); }

private:
  int capacity;
  int opened = 0;
  std::vector<Slot> returned;
};

/// The target cache as a forest of tokens, a slot each. A hypothesis is a reference to its last
/// slot, so beams share what they have in common and reordering them moves nothing.
class History {
public:
  explicit History(int capacity) : pool(capacity), nodes(capacity) {}

  /// A reference to a new slot, which follows `parent` or, given noSlot, begins a sequence.
  Slot extend(Slot parent, Token token) {
    const Slot slot = pool.take();
    nodes[slot] = {.token = token, .parent = parent, .references = 1, .isPrefilled = false};
    if (parent != noSlot)
      ++nodes[parent].references;
    return slot;
  }

  /// The same for any number of tokens. With none, it is one more reference to `parent`.
  Slot extend(Slot parent, std::span<const Token> tokens) {
    if (parent != noSlot)
      ++nodes[parent].references;
    for (const Token token : tokens)
      release(std::exchange(parent, extend(parent, token)));
    return parent;
  }

  /// Drops a reference, and frees the slots that only it led to.
  void release(Slot slot) {
    for (; slot != noSlot && --nodes[slot].references == 0; slot = nodes[slot].parent)
      pool.give(slot);
  }

  /// Fills `path` with the slots that end at `last`, oldest first.
  void trace(Slot last, std::span<Slot> path) const {
    for (auto entry = path.rbegin(); entry != path.rend(); ++entry, last = nodes[last].parent)
      *entry = last;
  }

  /// The same with their tokens.
  void spell(Slot last, std::span<Token> tokens) const {
    trace(last, tokens);
    for (Token &entry : tokens)
      entry = token(entry);
  }

  /// How many slots at the beginning of a prompt's `path` an earlier prompt has had prefilled.
  [[nodiscard]] int countPrefilled(std::span<const Slot> path) const {
    const auto isPrefilled = [&](Slot slot) { return nodes[slot].isPrefilled; };
    return static_cast<int>(std::ranges::partition_point(path, isPrefilled) - path.begin());
  }
  void markPrefilled(std::span<const Slot> path) {
    for (const Slot slot : path)
      nodes[slot].isPrefilled = true;
  }

  [[nodiscard]] Token token(Slot slot) const { return nodes[slot].token; }
  [[nodiscard]] int inUse() const { return pool.inUse(); }

private:
  struct Node {
    Token token;
    Slot parent;
    /// Its children, and the beam or the prefix that ends here.
    int references;
    bool isPrefilled;
  };

  SlotPool pool;
  std::vector<Node> nodes;
};

} // namespace heddle::runtime
