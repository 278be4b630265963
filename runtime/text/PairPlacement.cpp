#include "runtime/text/PairPlacement.h"

#include "runtime/text/ProtectedText.h"

#include <tuple>

namespace heddle::runtime {
namespace {

/// A word is taken into a pair if more than this share of it comes from the pair's words.
constexpr float leastShare = 0.45F;
/// Punctuation has weak links, and an atom's are certain.
constexpr float weightOfPunctuation = 0.3F, weightOfAtom = 100;

/// A pair, in the tree of a sentence's pairs. An end that is outside the sentence is null.
struct PairNode {
  const Mark *opening = nullptr, *closing = nullptr;
  /// In words.
  Range source = {}, target = {};
  std::vector<std::size_t> children = {};
};

/// The root is the sentence, and a parent comes before its children.
std::vector<PairNode> pairTree(std::span<const PlacedMark> marks, std::span<const Range> words) {
  int depth = 0, openBefore = 0;
  for (const auto &[mark, index] : marks) {
    depth += int{mark->kind == SpanKind::Opening} - int{mark->kind == SpanKind::Closing};
    openBefore = std::max(openBefore, -depth);
  }
  std::vector<PairNode> nodes{{.source = {0, words.size()}}};
  std::vector<std::size_t> stack{0};
  const auto open = [&](const Mark *mark, std::size_t index) {
    nodes[stack.back()].children.push_back(nodes.size());
    stack.push_back(nodes.size());
    const std::size_t first =
        std::ranges::upper_bound(words, index, {}, &Range::end) - words.begin();
    nodes.push_back({.opening = mark, .source = {first, words.size()}});
  };
  for (int i = 0; i < openBefore; ++i)
    open(nullptr, 0);
  for (const auto &[mark, index] : marks) {
    if (mark->kind == SpanKind::Opening) {
      open(mark, index);
    } else if (mark->kind == SpanKind::Closing) {
      PairNode &node = nodes[stack.back()];
      node.closing = mark;
      node.source.end = std::ranges::lower_bound(words, index, {}, &Range::begin) - words.begin();
      node.source.begin = std::min(node.source.begin, node.source.end);
      stack.pop_back();
    }
  }
  return nodes;
}

/// Shares out the words of one pair among the pairs that are right inside it. Each first gets its
/// likeliest word, so that none is left empty, and then grows from that while it gains.
class SiblingPlacer {
public:
  SiblingPlacer(const WordLinks &links, Range room)
      : links(links), room(room), isTaken(links.targetWords.size()) {}

  void place(std::vector<PairNode *> siblings) {
    // Those that must reach an edge choose first.
    const auto urgency = [&](PairNode *node) {
      const std::optional<std::size_t> best = likeliestWord(*node);
      return std::tuple(node->opening != nullptr, node->closing != nullptr,
                        best ? -gain(*node, *best) : 0, node);
    };
    std::vector<decltype(urgency(nullptr))> order;
    std::ranges::transform(siblings, std::back_inserter(order), urgency);
    std::ranges::sort(order);
    for (std::size_t i = 0; i < order.size(); ++i)
      siblings[i] = std::get<PairNode *>(order[i]);
    for (PairNode *node : siblings)
      seed(*node);
    for (PairNode *node : siblings)
      if (!node->target.empty())
        grow(*node);
  }

private:
  [[nodiscard]] char32_t sourceInitial(std::size_t word) const {
    return links.source[links.sourceWords[word].begin];
  }
  [[nodiscard]] char32_t targetInitial(std::size_t word) const {
    return links.target[links.targetWords[word].begin];
  }
  /// Going down from 0 wraps around, and so leaves the room too.
  [[nodiscard]] bool isFree(std::size_t word) const {
    return word >= room.begin && word < room.end && !isTaken[word];
  }

  [[nodiscard]] bool hasEveryWord(const PairNode &node) const {
    for (std::size_t word = 0; word < links.sourceWords.size(); ++word)
      if ((word < node.source.begin || word >= node.source.end) &&
          !isPunctuation(sourceInitial(word)))
        return false;
    return true;
  }

  [[nodiscard]] float gain(const PairNode &node, std::size_t word) const {
    const char32_t c = targetInitial(word);
    const float weight = isAtom(c) ? weightOfAtom : isPunctuation(c) ? weightOfPunctuation : 1;
    return weight * (links.share(word, node.source) - leastShare);
  }

  [[nodiscard]] std::optional<std::size_t> likeliestWord(const PairNode &node) const {
    const bool wantsWord =
        !node.source.empty() && !(isPunctuation(sourceInitial(node.source.begin)) &&
                                  isPunctuation(sourceInitial(node.source.end - 1)));
    const auto merit = [&](std::size_t word) {
      return std::pair(!wantsWord || !isPunctuation(targetInitial(word)),
                       links.share(word, node.source));
    };
    std::optional<std::size_t> best;
    for (std::size_t word = room.begin; word < room.end; ++word)
      if (isFree(word) && (!best || merit(word) > merit(*best)))
        best = word;
    return best;
  }

  void seed(PairNode &node) {
    const std::optional<std::size_t> word = node.opening == nullptr   ? room.begin
                                            : node.closing == nullptr ? room.end - 1
                                                                      : likeliestWord(node);
    if (node.source.empty() || !word || !isFree(*word))
      return;
    node.target = {.begin = *word, .end = *word + 1};
    isTaken[*word] = true;
  }

  /// The last word to take, going from `edge` in steps of `step`. The pair ends in punctuation only
  /// if `sourceEdge` is some.
  [[nodiscard]] std::size_t reach(const PairNode &node, std::size_t edge, std::ptrdiff_t step,
                                  std::size_t sourceEdge) const {
    const bool takesAll = hasEveryWord(node),
               endsInPunctuation = isPunctuation(sourceInitial(sourceEdge));
    float sum = 0, best = 0;
    for (std::size_t word = edge + step; isFree(word); word += step) {
      sum += takesAll ? 1 : gain(node, word);
      if (sum > best && (endsInPunctuation || !isPunctuation(targetInitial(word))))
        std::tie(best, edge) = std::pair(sum, word);
    }
    const bool lacksPunctuation = endsInPunctuation && !isPunctuation(targetInitial(edge)) &&
                                  isFree(edge + step) && isPunctuation(targetInitial(edge + step));
    return lacksPunctuation ? edge + step : edge;
  }

  void grow(PairNode &node) {
    node.target = {.begin = reach(node, node.target.begin, -1, node.source.begin),
                   .end = reach(node, node.target.end - 1, 1, node.source.end - 1) + 1};
    for (std::size_t word = node.target.begin; word < node.target.end; ++word)
      isTaken[word] = true;
  }

  const WordLinks &links;
  Range room;
  std::vector<bool> isTaken;
};

/// Puts the children of `parent` in the order of the translation. Empty ones come after the others,
/// but nothing comes outside one that reaches an edge.
void orderChildren(PairNode &parent, const std::vector<PairNode> &nodes) {
  std::ranges::sort(parent.children, {}, [&](std::size_t child) {
    const PairNode &node = nodes[child];
    return std::tuple(node.opening != nullptr, node.closing == nullptr, node.target.empty(),
                      node.target.begin, child);
  });
}

} // namespace

PlacedPairs placePairs(std::span<const PlacedMark> marks, const WordLinks &links) {
  std::vector<PairNode> nodes = pairTree(marks, links.sourceWords);
  nodes.front().target = {.begin = 0, .end = links.targetWords.size()};
  for (PairNode &parent : nodes) {
    std::vector<PairNode *> children;
    children.reserve(parent.children.size());
    for (const std::size_t child : parent.children)
      children.push_back(&nodes[child]);
    SiblingPlacer(links, parent.target).place(std::move(children));
    orderChildren(parent, nodes);
  }

  // A walk of the tree, in which each node is on the stack once for each of its ends.
  PlacedPairs placed;
  std::size_t index = 0;
  for (std::vector stack{std::pair(&nodes.front(), true)}; !stack.empty();) {
    const auto [node, opens] = stack.back();
    stack.pop_back();
    const Mark *mark = opens ? node->opening : node->closing;
    if (mark != nullptr && !node->target.empty())
      index = opens ? links.targetWords[node->target.begin].begin
                    : links.targetWords[node->target.end - 1].end;
    else if (mark != nullptr && node->closing == nullptr)
      index = links.target.size();
    if (mark != nullptr)
      placed.ends.push_back({.mark = mark, .index = index});
    if (!opens)
      continue;
    placed.lostWords |= node->target.empty() && !node->source.empty();
    stack.emplace_back(node, false);
    for (std::size_t child = node->children.size(); child-- > 0;)
      stack.emplace_back(&nodes[node->children[child]], true);
  }
  return placed;
}

} // namespace heddle::runtime
