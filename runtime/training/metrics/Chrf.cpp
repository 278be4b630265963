#include "runtime/training/metrics/Chrf.h"

#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

#include <iterator>
#include <vector>

namespace heddle::runtime {
namespace {

std::u32string withoutSpaces(std::string_view text) {
  std::u32string characters = decodeUtf8(text);
  std::erase_if(characters, isSpace);
  return characters;
}

std::vector<Text> sortedRuns(Text text, std::size_t n) {
  std::vector<Text> runs;
  for (std::size_t first = 0; first + n <= text.size(); ++first)
    runs.push_back(text.substr(first, n));
  std::ranges::sort(runs);
  return runs;
}

} // namespace

void Chrf::add(std::string_view translation, std::string_view reference) {
  const std::u32string givenText = withoutSpaces(translation),
                       wantedText = withoutSpaces(reference);
  // A reference that is too short for an order says nothing about it.
  for (std::size_t n = 1; n <= std::min(orders.size(), wantedText.size()); ++n) {
    const std::vector<Text> given = sortedRuns(givenText, n), wanted = sortedRuns(wantedText, n);
    std::vector<Text> common;
    std::ranges::set_intersection(given, wanted, std::back_inserter(common));
    orders[n - 1].given += std::ssize(given);
    orders[n - 1].wanted += std::ssize(wanted);
    orders[n - 1].matched += std::ssize(common);
  }
}

double Chrf::score() const {
  constexpr double betaSquared = 4;
  double precision = 0, recall = 0, counted = 0;
  for (const auto [given, wanted, matched] : orders) {
    if (given == 0 || wanted == 0)
      continue;
    precision += static_cast<double>(matched) / given;
    recall += static_cast<double>(matched) / wanted;
    ++counted;
  }
  if (precision + recall == 0)
    return 0;
  return 100 * (1 + betaSquared) * precision * recall / ((betaSquared * precision) + recall) /
         counted;
}

} // namespace heddle::runtime
