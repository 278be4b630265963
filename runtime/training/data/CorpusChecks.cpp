#include "runtime/training/data/CorpusChecks.h"

#include "runtime/corpora/Names.h"
#include "runtime/support/Ascii.h"
#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace heddle::runtime {
namespace {

constexpr std::size_t windowPairs = 100, fewestInWindow = 20;
constexpr int farthestShift = 5;

constexpr std::pair<std::string_view, std::string_view> commonWords[] = {
    {"cs", " je se na že jsou ale pro "},
    {"da", " og er af ikke det til på "},
    {"de", " der die das und ist ein eine mit "},
    {"en", " the and of with you that are "},
    {"es", " el los las y una con del "},
    {"fi", " ja ei että oli ovat mutta "},
    {"fr", " le les et une est dans des "},
    {"it", " il di che gli è della sono "},
    {"nl", " het een van niet zijn voor "},
    {"pl", " się nie jest w z że "},
    {"pt", " não uma com os em um "},
    {"ro", " și şi în este cu pentru "},
    {"ru", " и в не на что это "},
    {"sv", " och är att inte för på "},
    {"tr", " bir ve bu için ile "},
    {"uk", " і в не на що це "},
};

int countCommonWords(std::string_view text, std::string_view language) {
  const auto *entry =
      std::ranges::find(commonWords, language, [](const auto &x) { return x.first; });
  const std::string line = fmt::format(" {} ", runtime::lowerAscii(text));
  int count = 0;
  for (std::size_t at = 0; entry != std::end(commonWords) && at + 1 < line.size();) {
    const std::size_t end = line.find(' ', at + 1);
    count += entry->second.find(line.substr(at, end + 1 - at)) != std::string_view::npos ? 1 : 0;
    at = end;
  }
  return count;
}

} // namespace

void ShiftDetector::add(const TextPair &pair) {
  if (finding)
    return;
  const auto lengthOf = [](std::string_view text) {
    return text.empty() ? NAN : std::log(static_cast<double>(text.size()));
  };
  window.push_back({lengthOf(pair.source), lengthOf(pair.target), pair.line});
  if (window.size() == windowPairs) {
    examine();
    window.erase(window.begin(), window.begin() + (windowPairs / 2));
  }
}

std::optional<std::string> ShiftDetector::warning() {
  if (!finding && window.size() >= fewestInWindow)
    examine();
  return finding;
}

double ShiftDetector::correlation(int shift) const {
  double n = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
  for (int i = std::max(0, -shift); i < std::ssize(window) - std::max(0, shift); ++i) {
    const double a = window[i].source, b = window[i + shift].target;
    if (std::isnan(a + b))
      continue;
    n += 1;
    x += a;
    y += b;
    xx += a * a;
    yy += b * b;
    xy += a * b;
  }
  const double spread = ((n * xx) - (x * x)) * ((n * yy) - (y * y));
  return n >= fewestInWindow / 2.0 && spread > 1e-6 ? ((n * xy) - (x * y)) / std::sqrt(spread) : 0;
}

void ShiftDetector::examine() {
  // Aligned pairs have a correlation of about 0.9. Unrelated ones reach `chance` in fewer than one
  // window in 10,000.
  const double chance = std::tanh(4.5 / std::sqrt(static_cast<double>(window.size()) - 3));
  double best = std::max({0.6, chance, correlation(0) + 0.3});
  for (int shift = -farthestShift; shift <= farthestShift; ++shift) {
    if (correlation(shift) <= best)
      continue;
    best = correlation(shift);
    finding = fmt::format(
        "the sides look shifted from about line {}: by their lengths, each source goes with the "
        "target {} line{} {} it",
        window.front().line, std::abs(shift), std::abs(shift) == 1 ? "" : "s",
        shift > 0 ? "below" : "above");
  }
}

SwapDetector::SwapDetector(const std::string &pair) : languages(languagesOf(pair)) {}

void SwapDetector::add(const TextPair &pair) {
  if (constexpr std::int64_t enough = 10000; ++pairs > enough)
    return;
  for (const int language : {0, 1}) {
    hits[language][0] += countCommonWords(pair.source, languages[language]);
    hits[language][1] += countCommonWords(pair.target, languages[language]);
  }
}

std::optional<std::string> SwapDetector::warning() const {
  const std::int64_t right = hits[0][0] + hits[1][1], wrong = hits[0][1] + hits[1][0];
  if (wrong < 5 || wrong < 3 * right)
    return std::nullopt;
  return fmt::format("the sides look swapped: the pair is {0}-{1}, but by their words the sources "
                     "are in '{1}' and the targets in '{0}'",
                     languages[0], languages[1]);
}

void CharacterCounts::add(std::string_view line) {
  // This many characters are enough for any language, and bound the memory that noise can take.
  constexpr std::size_t most = 1 << 16;
  const std::u32string text = decodeUtf8(line);
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    end = skip(text, at + 1, [](char32_t c) { return c >= 0x80 && isMark(c); });
    if (end == at + 1 && text[at] < ascii.size())
      ++ascii[text[at]];
    else if (const std::string key = encodeUtf8(Text(text).substr(at, end - at));
             others.size() < most || others.contains(key))
      ++others[key];
  }
}

std::map<std::string, std::int64_t> CharacterCounts::all() const {
  std::map<std::string, std::int64_t> counts = others;
  for (std::size_t c = 0; c < ascii.size(); ++c)
    if (ascii[c] > 0)
      counts[std::string(1, static_cast<char>(c))] = ascii[c];
  return counts;
}

std::string listCharacters(const std::map<std::string, std::int64_t> &counts) {
  constexpr std::size_t most = 20;
  std::vector<std::pair<std::string, std::int64_t>> ranked(counts.begin(), counts.end());
  std::ranges::sort(ranked, {}, [](const auto &x) { return std::pair(-x.second, x.first); });
  std::string list;
  for (std::size_t i = 0; i < std::min(ranked.size(), most); ++i) {
    const auto &[text, count] = ranked[i];
    const char32_t first = decodeUtf8(text).front();
    const bool shows = first > U' ' && (first < 0x7f || first > 0x9f) && !isMark(first);
    list += fmt::format("{}{} ({})", i == 0 ? "" : ", ",
                        shows ? text : fmt::format("U+{:04X}", std::uint32_t{first}), count);
  }
  return ranked.size() > most ? fmt::format("{} and {} more", list, ranked.size() - most) : list;
}

} // namespace heddle::runtime
