#include "runtime/training/data/CharacterCounts.h"

#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

#include <fmt/format.h>

#include <vector>

namespace heddle::runtime {

void CharacterCounts::add(std::string_view line) {
  // Enough for any language, and a bound for what is no language.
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
