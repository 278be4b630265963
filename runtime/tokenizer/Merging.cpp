#include "runtime/tokenizer/Merging.h"

#include "runtime/support/Regex.h"

#include <numeric>
#include <queue>
#include <tuple>

namespace heddle::runtime {
namespace {

const Merge *findMerge(std::span<const Merge> merges, Token left, Token right) {
  const auto pairOf = [](const Merge &merge) { return std::pair(merge.left, merge.right); };
  const auto found = std::ranges::lower_bound(merges, std::pair(left, right), {}, pairOf);
  return found != merges.end() && pairOf(*found) == std::pair(left, right) ? &*found : nullptr;
}

} // namespace

void appendMerged(Sequence word, std::span<const Merge> merges, Sequence &tokens) {
  // A word may be a whole line, so its tokens are a linked list and its pairs wait in a heap.
  const int size = static_cast<int>(word.size());
  std::vector<int> next(size), previous(size);
  std::iota(next.begin(), next.end(), 1);
  std::iota(previous.begin(), previous.end(), -1);

  using Waiting = std::tuple<std::int32_t, int, const Merge *>;
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> pairs;
  const auto offer = [&](int left) {
    if (left < 0 || next[left] == size)
      return;
    if (const Merge *merge = findMerge(merges, word[left], word[next[left]]))
      pairs.emplace(merge->rank, left, merge);
  };
  for (int i = 0; i < size; ++i)
    offer(i);

  while (!pairs.empty()) {
    const auto [rank, left, merge] = pairs.top();
    pairs.pop();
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
  for (int i = 0; i < size; i = next[i])
    tokens.push_back(word[i]);
}

std::size_t firstWordLength(Text text) {
  // This is GPT-2's pattern. It has \s for the spaces, but in PCRE2 that also matches U+180E.
  static const Regex word(UR"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+)"
                          UR"(| ?[^\p{White_Space}\p{L}\p{N}]+)"
                          UR"(|\p{White_Space}+(?!\P{White_Space})|\p{White_Space}+)");
  return word.lengthAt(text);
}

} // namespace heddle::runtime
