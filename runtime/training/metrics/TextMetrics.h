// BLEU and chrF, which score translations against references as sacreBLEU does.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace heddle::runtime {

/// How BLEU cuts a text into words. These are sacreBLEU's tokenisers `13a`, `zh` and `char`.
enum class BleuTokenizer : std::uint8_t { Mteval13a, Chinese, Characters };

/// The tokeniser that suits the script of the references: `zh` for Chinese, `char` for Japanese,
/// Thai and the other scripts that have no spaces between words, and else `13a`.
BleuTokenizer bleuTokenizerFor(std::span<const std::string> references);
/// sacreBLEU's name for it.
std::string_view nameOf(BleuTokenizer tokenizer);

/// Corpus BLEU with sacreBLEU's defaults: one reference, mixed case and exponential smoothing.
class Bleu {
public:
  explicit Bleu(BleuTokenizer tokenizer = BleuTokenizer::Mteval13a) : tokenizer(tokenizer) {}

  void add(std::string_view translation, std::string_view reference);
  /// From 0 to 100.
  [[nodiscard]] double score() const;

private:
  static constexpr int orders = 4;

  BleuTokenizer tokenizer;
  /// At index n - 1: how many of the translations' n-grams are in the references, and of how many.
  std::array<std::int64_t, orders> matched{}, total{};
  std::int64_t referenceWords = 0;
};

/// Corpus chrF with sacreBLEU's defaults: runs of up to six characters, without white space, and
/// recall weighted twice as much as precision.
class Chrf {
public:
  void add(std::string_view translation, std::string_view reference);
  /// From 0 to 100.
  [[nodiscard]] double score() const;

private:
  struct Counts {
    std::int64_t inTranslation = 0, inReference = 0, matched = 0;
  };
  /// The counts of character n-grams are at index n - 1.
  std::array<Counts, 6> orders{};
};

} // namespace heddle::runtime
