#pragma once

#include "runtime/search/Slots.h"

#include <span>
#include <vector>

namespace heddle::runtime {

/// Keeps the tokens that many prompts begin with, such as an instruction, in the target cache. Each
/// prefix is a path of the History from which its prompts branch off, so its keys and values are
/// computed once. Prefixes that begin alike share those slots too.
class PrefixCache {
public:
  explicit PrefixCache(History &history) : history(&history) {}

  /// The slots that all prefixes may hold. One that several share counts for each.
  [[nodiscard]] int reservedSlots() const;
  /// By how much `acquire` would raise that.
  [[nodiscard]] int slotsToAdd(std::span<const Token> tokens) const;

  /// The last slot of the prefix `tokens`, or noSlot if that is empty. The prefix stays at least
  /// until `release` is given that slot.
  Slot acquire(std::span<const Token> tokens);
  void release(Slot last);
  /// Frees the prefixes that no prompt uses, apart from so many of the most recent.
  void dropUnused(std::size_t kept = 0);

private:
  struct Prefix {
    Sequence tokens;
    std::vector<Slot> slots;
    int users = 0;
  };

  Prefix create(std::span<const Token> tokens);

  History *history;
  /// The one that was acquired last comes first.
  std::vector<Prefix> prefixes;
};

} // namespace heddle::runtime
