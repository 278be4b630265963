#include "runtime/session/Alignment.h"

#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"
#include "runtime/tokenizer/Tokenizer.h"

#include <algorithm>

namespace heddle::runtime {
namespace {

/// What each token adds to the text. A whole character that takes several belongs to the last.
std::vector<std::string> labelsOf(const Codec &codec, std::span<const Token> tokens) {
  const std::u32string whole = decodeUtf8(codec.decode(tokens));
  std::vector<std::string> labels;
  auto done = whole.begin();
  for (std::size_t count = 1; count <= tokens.size(); ++count) {
    const std::u32string part = decodeUtf8(codec.decode(tokens.first(count)));
    const auto end = std::max(done, std::ranges::mismatch(whole, part).in1);
    labels.push_back(encodeUtf8({done, end}));
    done = end;
  }
  return labels;
}

bool isInSpacedWord(char32_t c) { return isSpacedAlphanumeric(c) || isMark(c); }

/// Joins `labels` into `words`, and returns the word of each, or -1 if it has no text.
std::vector<int> joinWords(const std::vector<std::string> &labels,
                           std::vector<std::string> &words) {
  std::vector<int> owners;
  char32_t last = U' ';
  for (const std::string &label : labels) {
    const std::u32string text = decodeUtf8(label);
    const std::size_t first = skip(text, 0, isSpace), end = skipBack(text, text.size(), isSpace);
    if (first < end && !(isInSpacedWord(last) && isInSpacedWord(text.front())))
      words.emplace_back();
    if (first < end)
      words.back() += encodeUtf8(Text(text).substr(first, end - first));
    owners.push_back(first < end ? static_cast<int>(words.size()) - 1 : -1);
    last = text.empty() ? last : text.back();
  }
  return owners;
}

} // namespace

AttentionMap mapAttention(const Tokenizer &tokenizer, const TokenPair &pair,
                          std::span<const float> weights, bool late) {
  // What an empty source has too is not the sentence's.
  const Sequence frame = tokenizer.encode(""), &source = pair.source;
  const auto [begin, closing] = std::ranges::mismatch(source, frame);
  const std::span own(begin, source.end() - std::min(frame.end() - closing, source.end() - begin));

  AttentionMap map{.source = labelsOf(tokenizer.source(), own),
                   .target = labelsOf(tokenizer.target(), pair.target),
                   .weights = {}};
  const std::size_t lastStep = (weights.size() / source.size()) - 1;
  for (std::size_t token = 0; token < pair.target.size(); ++token) {
    const std::size_t step = std::min(token + (late ? 1 : 0), lastStep);
    const std::span row =
        weights.subspan((step * source.size()) + (begin - source.begin()), own.size());
    map.weights.insert(map.weights.end(), row.begin(), row.end());
  }
  return map;
}

Alignment alignWords(const AttentionMap &map) {
  Alignment alignment;
  const std::vector<int> columns = joinWords(map.source, alignment.source);
  const std::vector<int> rows = joinWords(map.target, alignment.target);
  if (alignment.source.empty())
    return alignment;

  std::vector sums(alignment.target.size(), std::vector<float>(alignment.source.size()));
  for (std::size_t row = 0; row < rows.size(); ++row)
    for (std::size_t column = 0; column < columns.size(); ++column)
      if (rows[row] >= 0 && columns[column] >= 0)
        sums[rows[row]][columns[column]] += map.at(row, column);
  for (const std::vector<float> &sum : sums)
    alignment.pairs.emplace_back(std::ranges::max_element(sum) - sum.begin(),
                                 alignment.pairs.size());
  return alignment;
}

} // namespace heddle::runtime
