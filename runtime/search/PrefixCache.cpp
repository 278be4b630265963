#include "runtime/search/PrefixCache.h"

#include <algorithm>

namespace heddle::runtime {
namespace {

/// A server's language pairs each have a prefix, and so many of them stay ready between requests.
constexpr std::size_t unusedPrefixesKept = 16;

template <class Prefixes>
auto findPrefix(Prefixes &prefixes, std::span<const Token> tokens) {
  return std::ranges::find_if(
      prefixes, [&](const auto &prefix) { return std::ranges::equal(prefix.tokens, tokens); });
}

} // namespace

int PrefixCache::reservedSlots() const {
  std::size_t count = 0;
  for (const Prefix &prefix : prefixes)
    count += prefix.slots.size();
  return static_cast<int>(count);
}

int PrefixCache::slotsToAdd(std::span<const Token> tokens) const {
  return findPrefix(prefixes, tokens) == prefixes.end() ? static_cast<int>(tokens.size()) : 0;
}

Slot PrefixCache::acquire(std::span<const Token> tokens) {
  if (tokens.empty())
    return noSlot;
  auto found = findPrefix(prefixes, tokens);
  if (found == prefixes.end()) {
    dropUnused(unusedPrefixesKept);
    found = prefixes.insert(prefixes.end(), create(tokens));
  }
  std::rotate(prefixes.begin(), found, found + 1);
  ++prefixes.front().users;
  return prefixes.front().slots.back();
}

/// It branches off the prefix with which it has the most in common.
PrefixCache::Prefix PrefixCache::create(std::span<const Token> tokens) {
  std::ptrdiff_t common = 0;
  Slot branch = noSlot;
  for (const Prefix &other : prefixes) {
    const std::ptrdiff_t length = std::ranges::mismatch(tokens, other.tokens).in1 - tokens.begin();
    if (length > common) {
      common = length;
      branch = other.slots[length - 1];
    }
  }
  Prefix prefix{.tokens = {tokens.begin(), tokens.end()},
                .slots = std::vector<Slot>(tokens.size())};
  history->trace(history->extend(branch, tokens.subspan(common)), prefix.slots);
  return prefix;
}

void PrefixCache::release(Slot last) {
  for (Prefix &prefix : prefixes)
    prefix.users -= prefix.slots.back() == last ? 1 : 0;
}

void PrefixCache::dropUnused(std::size_t kept) {
  std::size_t unused = 0;
  for (auto prefix = prefixes.begin(); prefix != prefixes.end();) {
    if (prefix->users > 0 || ++unused <= kept) {
      ++prefix;
      continue;
    }
    history->release(prefix->slots.back());
    prefix = prefixes.erase(prefix);
  }
}

} // namespace heddle::runtime
