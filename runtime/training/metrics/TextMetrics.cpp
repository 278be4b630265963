#include "runtime/training/metrics/TextMetrics.h"

#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <string>
#include <utility>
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

/// Cuts off ASCII punctuation, except inside numbers.
Words splitAtPunctuation(std::string_view line) {
  constexpr std::string_view symbols = R"(!"#$%&()*+/:;<=>?@[\]^_`{|}~)";
  std::string text;
  for (const char c : line)
    text += symbols.find(c) == std::string_view::npos ? std::string{c} : std::string{' ', c, ' '};
  text = separate(text, isNotDigit, isPoint, Outside::After);
  text = separate(text, isPoint, isNotDigit, Outside::Before);
  text = separate(text, isDigit, isDash, Outside::After);
  return splitAtSpaces(text);
}

/// Whether sacreBLEU's `zh` makes a word of this character. The first range is what its code takes
/// in, though its comments mean the ideographs from U+20000 on.
bool standsAloneInChinese(char32_t c) {
  constexpr std::pair<char32_t, char32_t> ranges[] = {
      {0x2001, 0x2a6d}, {0x2e80, 0x2fdf}, {0x2ff0, 0x303f}, {0x3100, 0x312f}, {0x31a0, 0x31ef},
      {0x3200, 0x4db5}, {0x4e00, 0x9fbb}, {0xf900, 0xfa2d}, {0xfa30, 0xfa6a}, {0xfa70, 0xfad9},
      {0xfe10, 0xfe1f}, {0xfe30, 0xfe4f}, {0xff00, 0xffef}};
  return std::ranges::any_of(ranges,
                             [c](auto range) { return range.first <= c && c <= range.second; });
}

/// `sentence` without the white space at its ends, and with spaces around the chosen characters.
std::string spaceOut(std::string_view sentence, bool (*isChosen)(char32_t)) {
  const std::u32string text = decodeUtf8(sentence);
  std::u32string spaced;
  const std::size_t end = skipBack(text, text.size(), isSpace);
  for (std::size_t i = skip(text, 0, isSpace); i < end; ++i)
    spaced += isChosen(text[i]) ? std::u32string{U' ', text[i], U' '} : std::u32string{text[i]};
  return encodeUtf8(spaced);
}

Words tokenize(std::string_view sentence, BleuTokenizer tokenizer) {
  if (tokenizer == BleuTokenizer::Characters)
    return splitAtSpaces(spaceOut(sentence, [](char32_t) { return true; }));
  if (tokenizer == BleuTokenizer::Chinese)
    return splitAtPunctuation(spaceOut(sentence, standsAloneInChinese));
  std::string line(sentence);
  replaceAll(line, "<skipped>", "");
  replaceAll(line, "&quot;", "\"");
  replaceAll(line, "&amp;", "&");
  replaceAll(line, "&lt;", "<");
  replaceAll(line, "&gt;", ">");
  return splitAtPunctuation(' ' + line + ' ');
}

std::vector<Words> sortedNgrams(const Words &words, int n) {
  std::vector<Words> ngrams;
  for (auto first = words.begin(); words.end() - first >= n; ++first)
    ngrams.emplace_back(first, first + n);
  std::ranges::sort(ngrams);
  return ngrams;
}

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

BleuTokenizer bleuTokenizerFor(std::span<const std::string> references) {
  std::int64_t spacedWords = 0, unspaced = 0, chinese = 0;
  for (const std::string &reference : references) {
    bool inWord = false;
    for (const char32_t c : decodeUtf8(reference)) {
      unspaced += isUnspaced(c) ? 1 : 0;
      chinese += isUnspaced(c) && standsAloneInChinese(c) ? 1 : 0;
      const bool wasInWord =
          std::exchange(inWord, (isLetter(c) && !isUnspaced(c)) || (inWord && isMark(c)));
      spacedWords += inWord && !wasInWord ? 1 : 0;
    }
  }
  if (unspaced <= spacedWords)
    return BleuTokenizer::Mteval13a;
  // Chinese may quote a few kana, but about half of a Japanese text is written in them.
  return 10 * chinese >= 9 * unspaced ? BleuTokenizer::Chinese : BleuTokenizer::Characters;
}

std::string_view nameOf(BleuTokenizer tokenizer) {
  constexpr std::array names{"13a", "zh", "char"};
  return names.at(static_cast<std::size_t>(tokenizer));
}

void Bleu::add(std::string_view translation, std::string_view reference) {
  const Words given = tokenize(translation, tokenizer), wanted = tokenize(reference, tokenizer);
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

void Chrf::add(std::string_view translation, std::string_view reference) {
  const std::u32string givenText = withoutSpaces(translation),
                       wantedText = withoutSpaces(reference);
  // A reference that is too short for an order says nothing about it.
  for (std::size_t n = 1; n <= std::min(orders.size(), wantedText.size()); ++n) {
    const std::vector<Text> given = sortedRuns(givenText, n), wanted = sortedRuns(wantedText, n);
    std::vector<Text> common;
    std::ranges::set_intersection(given, wanted, std::back_inserter(common));
    orders[n - 1].inTranslation += std::ssize(given);
    orders[n - 1].inReference += std::ssize(wanted);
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
