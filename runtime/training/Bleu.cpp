#include "runtime/training/Bleu.h"

#include "runtime/text/Utf8.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <string>
#include <vector>

namespace heddle::runtime {
namespace {

using Words = std::vector<std::string>;

void replaceAll(std::string &text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isNotDigit(char c) { return !isDigit(c); }
bool isPoint(char c) { return c == '.' || c == ','; }
bool isDash(char c) { return c == '-'; }

enum class Outside : std::uint8_t { Before, After };

/// Puts a space inside each pair of bytes that matches, and another outside it. As in the regular
/// expressions that define 13a, matches do not overlap.
std::string separate(std::string_view text, bool (*first)(char), bool (*second)(char),
                     Outside outside) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i + 1 == text.size() || !first(text[i]) || !second(text[i + 1])) {
      result += text[i];
      continue;
    }
    const std::string pair{text[i], ' ', text[i + 1]};
    result += outside == Outside::Before ? ' ' + pair : pair + ' ';
    ++i;
  }
  return result;
}

Words splitAtSpaces(std::string_view text) {
  Words words(1);
  while (!text.empty()) {
    const int bytes = std::max(1, std::countl_one(static_cast<unsigned char>(text.front())));
    const std::string_view character = text.substr(0, bytes);
    text.remove_prefix(character.size());
    if (isBlank(character))
      words.emplace_back();
    else
      words.back() += character;
  }
  std::erase(words, "");
  return words;
}

/// The words of mteval-v13a.
Words tokenize(std::string_view sentence) {
  std::string line(sentence);
  replaceAll(line, "<skipped>", "");
  replaceAll(line, "&quot;", "\"");
  replaceAll(line, "&amp;", "&");
  replaceAll(line, "&lt;", "<");
  replaceAll(line, "&gt;", ">");

  constexpr std::string_view symbols = R"(!"#$%&()*+/:;<=>?@[\]^_`{|}~)";
  std::string text = " ";
  for (const char c : line + ' ')
    text += symbols.find(c) == std::string_view::npos ? std::string{c} : std::string{' ', c, ' '};
  text = separate(text, isNotDigit, isPoint, Outside::After);
  text = separate(text, isPoint, isNotDigit, Outside::Before);
  text = separate(text, isDigit, isDash, Outside::After);
  return splitAtSpaces(text);
}

std::vector<Words> sortedNgrams(const Words &words, int n) {
  std::vector<Words> ngrams;
  for (auto first = words.begin(); words.end() - first >= n; ++first)
    ngrams.emplace_back(first, first + n);
  std::ranges::sort(ngrams);
  return ngrams;
}

} // namespace

void Bleu::add(std::string_view translation, std::string_view reference) {
  const Words given = tokenize(translation), wanted = tokenize(reference);
  referenceWords += std::ssize(wanted);
  for (int n = 1; n <= orders; ++n) {
    const std::vector<Words> ngrams = sortedNgrams(given, n);
    std::vector<Words> common;
    std::ranges::set_intersection(ngrams, sortedNgrams(wanted, n), std::back_inserter(common));
    matched[n - 1] += std::ssize(common);
    total[n - 1] += std::ssize(ngrams);
  }
}

double Bleu::score() const {
  if (matched.front() == 0 || total.back() == 0)
    return 0;
  double logPrecisions = 0, smoothing = 1;
  for (int i = 0; i < orders; ++i) {
    if (matched[i] == 0)
      smoothing /= 2;
    logPrecisions += std::log((matched[i] == 0 ? smoothing : matched[i]) / total[i]);
  }
  const double logBrevity = std::min(0.0, 1 - (static_cast<double>(referenceWords) / total[0]));
  return 100 * std::exp(logBrevity + (logPrecisions / orders));
}

} // namespace heddle::runtime
