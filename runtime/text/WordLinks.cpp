#include "runtime/text/WordLinks.h"

#include "runtime/support/Utf8.h"
#include "runtime/text/ProtectedText.h"

#include <cmath>
#include <numeric>

namespace heddle::runtime {
namespace {

using WordMatrix = std::vector<std::vector<float>>;

/// The indices of a longest common subsequence, whatever the case.
std::vector<std::pair<std::size_t, std::size_t>> commonCharacters(std::u32string a,
                                                                  std::u32string b) {
  std::ranges::transform(a, a.begin(), toLower);
  std::ranges::transform(b, b.begin(), toLower);
  // lengths[i][j] is that of a from i and b from j.
  std::vector lengths(a.size() + 1, std::vector<std::uint16_t>(b.size() + 1));
  for (std::size_t i = a.size(); i-- > 0;)
    for (std::size_t j = b.size(); j-- > 0;)
      lengths[i][j] =
          a[i] == b[j] ? lengths[i + 1][j + 1] + 1 : std::max(lengths[i + 1][j], lengths[i][j + 1]);
  std::vector<std::pair<std::size_t, std::size_t>> common;
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    if (a[i] == b[j])
      common.emplace_back(i++, j++);
    else
      ++(lengths[i + 1][j] >= lengths[i][j + 1] ? i : j);
  }
  return common;
}

/// For each character of `seen`, its place in `text`. Where the two differ, it is in proportion.
std::vector<std::size_t> placesIn(Text seen, Text text) {
  auto common = commonCharacters(std::u32string(seen), std::u32string(text));
  common.emplace_back(seen.size(), text.size());
  std::vector<std::size_t> places;
  std::size_t gap = 0;
  for (const auto &[i, j] : common) {
    for (const std::size_t first = places.size(); places.size() < i;)
      places.push_back(j == gap ? std::max<std::size_t>(gap, 1) - 1
                                : gap + ((places.size() - first) * (j - gap) / (i - first)));
    places.push_back(j);
    gap = j + 1;
  }
  return places;
}

/// A target word has the mean of its tokens' rows, and a source word the sum of its columns.
void addAttention(const AttentionMap &attention, const WordLinks &links, WordMatrix &weights) {
  const auto columns = wordsOfTokens(attention.source, links.source, links.sourceWords);
  const auto rows = wordsOfTokens(attention.target, links.target, links.targetWords);
  std::vector<float> totals(links.sourceWords.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto tokens = static_cast<float>(std::ranges::count(rows, rows[row]));
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (rows[row] < 0 || columns[column] < 0)
        continue;
      weights[rows[row]][columns[column]] += attention.at(row, column) / tokens;
      totals[columns[column]] += attention.at(row, column) / tokens;
    }
  }
  // A word that the whole sentence attends to says little about any one word.
  for (std::vector<float> &row : weights)
    for (std::size_t column = 0; column < row.size(); ++column)
      row[column] /= totals[column] > 0 ? std::sqrt(totals[column]) : 1;
}

void addDiagonal(WordMatrix &weights) {
  const auto middle = [](std::size_t index, std::size_t count) {
    return (static_cast<float>(index) + 0.5F) / static_cast<float>(count);
  };
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const std::size_t width = weights[row].size();
    for (std::size_t column = 0; column < width; ++column) {
      const float words =
          (middle(row, weights.size()) - middle(column, width)) * static_cast<float>(width);
      weights[row][column] = 1 / (1 + (4 * words * words));
    }
  }
}

} // namespace

std::vector<int> wordsOfTokens(std::span<const std::string> tokens, Text text,
                               std::span<const Range> words) {
  std::u32string seen;
  std::vector<std::size_t> firstLetters;
  for (const std::string &token : tokens) {
    const std::size_t begin = seen.size();
    seen += decodeUtf8(token);
    firstLetters.push_back(skip(seen, begin, isSpace));
  }
  // A token that is only a space belongs to the word that follows.
  const std::vector<std::size_t> places = placesIn(seen, text);
  std::vector<int> owners;
  for (const std::size_t first : firstLetters) {
    const auto word = std::ranges::upper_bound(words, places[first], {}, &Range::end);
    owners.push_back(word == words.end() ? -1 : static_cast<int>(word - words.begin()));
  }
  return owners;
}

WordLinks::WordLinks(Text source, Text target, const AttentionMap *attention)
    : source(source), target(target), sourceWords(findWords(source)),
      targetWords(findWords(target)) {
  WordMatrix weights(targetWords.size(), std::vector<float>(sourceWords.size()));
  if (attention != nullptr)
    addAttention(*attention, *this, weights);
  else
    addDiagonal(weights);

  for (std::size_t row = 0; row < weights.size(); ++row) {
    const Text word = targetWords[row].in(target);
    // A word that was carried over is likely to be the same word, and an atom is sure to be.
    constexpr float oddsOfCopy = 4, least = 1e-6F;
    for (std::size_t column = 0; column < sourceWords.size(); ++column) {
      const bool isCopy = equalIgnoringCase(word, sourceWords[column].in(source));
      float &weight = weights[row][column];
      weight =
          isAtom(word.front()) ? static_cast<float>(isCopy) : weight * (isCopy ? oddsOfCopy : 1);
      weight = std::isfinite(weight) ? weight + least : least;
    }
    const float total = std::reduce(weights[row].begin(), weights[row].end());
    sums.push_back(0);
    for (const float weight : weights[row])
      sums.push_back(sums.back() + (weight / total));
  }
}

} // namespace heddle::runtime
