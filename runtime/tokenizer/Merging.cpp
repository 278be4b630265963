#include "runtime/tokenizer/Merging.h"

#include <algorithm>
#include <numeric>

namespace heddle::runtime {
namespace {

/// One number that sorts as the pair does, so that a step of the search is one comparison.
std::uint64_t keyOfPair(Token left, Token right) {
  return static_cast<std::uint64_t>(left) << 32 | static_cast<std::uint32_t>(right);
}

const Merge *findMerge(std::span<const Merge> merges, Token left, Token right) {
  const auto keyOf = [](const Merge &merge) { return keyOfPair(merge.left, merge.right); };
  const std::uint64_t key = keyOfPair(left, right);
  const auto found = std::ranges::lower_bound(merges, key, {}, keyOf);
  return found != merges.end() && keyOf(*found) == key ? &*found : nullptr;
}

} // namespace

void Merger::mergeFrom(std::size_t begin, Sequence &tokens) {
  const std::span<Token> word = std::span(tokens).subspan(begin);
  const int size = static_cast<int>(word.size());
  next.resize(size);
  previous.resize(size);
  std::iota(next.begin(), next.end(), 1);
  std::iota(previous.begin(), previous.end(), -1);

  const auto offer = [&](int left) {
    if (left < 0 || next[left] == size)
      return;
    if (const Merge *merge = findMerge(merges, word[left], word[next[left]])) {
      pairs.emplace_back(merge->rank, left, merge);
      std::ranges::push_heap(pairs, std::greater());
    }
  };
  for (int i = 0; i < size; ++i)
    offer(i);

  while (!pairs.empty()) {
    std::ranges::pop_heap(pairs, std::greater());
    const auto [rank, left, merge] = pairs.back();
    pairs.pop_back();
    const int right = next[left];
    if (word[left] != merge->left || right == size || word[right] != merge->right)
      continue; // Another merge has taken one of the two.
    word[left] = merge->result;
    word[right] = noToken;
    next[left] = next[right];
    if (next[left] < size)
      previous[next[left]] = left;
    offer(previous[left]);
    offer(left);
  }
  tokens.resize(tokens.size() - std::ranges::remove(word, noToken).size());
}

} // namespace heddle::runtime
