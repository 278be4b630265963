#include "runtime/tokenizer/Merging.h"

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

enum class RunKind : std::uint8_t { Spaces, Letters, Numbers, Others };

/// `classOf` takes ℹ for an emoji alone, and the four ASCII separators for spaces.
RunKind runKindOf(char32_t c) {
  if (isLetter(c) || c == U'ℹ')
    return RunKind::Letters;
  if (isDigit(c) || classOf(c) == CharacterClass::Numeral)
    return RunKind::Numbers;
  return isSpace(c) && (c < 0x1c || c > 0x1f) ? RunKind::Spaces : RunKind::Others;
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
  for (const Text contraction : {U"'s", U"'t", U"'re", U"'ve", U"'m", U"'ll", U"'d"})
    if (text.starts_with(contraction))
      return contraction.size();

  const std::size_t start = text.size() > 1 && text.front() == U' ' ? 1 : 0;
  const RunKind kind = runKindOf(text[start]);
  const std::size_t end = skip(text, start, [&](char32_t c) { return runKindOf(c) == kind; });
  // The last of several spaces is left for the next word.
  return kind == RunKind::Spaces && end > 1 && end < text.size() ? end - 1 : end;
}

} // namespace heddle::runtime
