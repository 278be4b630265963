// Checks that warn of a corpus that is misaligned, is the wrong way round, or has characters that
// the vocabulary lacks. Each check is given every pair, in order.
#pragma once

#include "runtime/corpora/Corpus.h"

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::runtime {

/// Long sentences have long translations. So where the lengths of the sources go with those of
/// their targets' neighbours instead, a line has been lost or added on one side.
class ShiftDetector {
public:
  void add(const TextPair &pair);
  /// Describes the first stretch that looks shifted. Call it after the last pair.
  std::optional<std::string> warning();

private:
  struct Lengths {
    /// The logarithms of the lengths in bytes, or NaN for a side that is empty.
    double source, target;
    std::int64_t line;
  };

  /// The correlation, over the window, of each source's length with that of the target `shift`
  /// lines below it.
  [[nodiscard]] double correlation(int shift) const;
  void examine();

  std::vector<Lengths> window;
  std::optional<std::string> finding;
};

/// Finds a corpus whose sides are the wrong way round, by counting the commonest words of the
/// pair's two languages on both sides.
class SwapDetector {
public:
  explicit SwapDetector(const std::string &pair);

  void add(const TextPair &pair);
  [[nodiscard]] std::optional<std::string> warning() const;

private:
  std::array<std::string, 2> languages;
  /// The counts are indexed by language, and then by side.
  std::array<std::array<std::int64_t, 2>, 2> hits{};
  std::int64_t pairs = 0;
};

/// How often each character occurs in a text. One with accents after it is a character of its own,
/// as a tokenizer may compose them.
class CharacterCounts {
public:
  void add(std::string_view line);
  /// Maps each character, in UTF-8, to its count.
  [[nodiscard]] std::map<std::string, std::int64_t> all() const;

private:
  std::array<std::int64_t, 128> ascii{};
  std::map<std::string, std::int64_t> others;
};

/// Lists the commonest characters with their counts, as in "Ö (12), Ä (3)".
std::string listCharacters(const std::map<std::string, std::int64_t> &counts);

} // namespace heddle::runtime
