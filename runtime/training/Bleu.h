#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace heddle::runtime {

/// Corpus BLEU with sacreBLEU's defaults: one reference, mixed case, the 13a tokeniser and
/// exponential smoothing.
class Bleu {
public:
  void add(std::string_view translation, std::string_view reference);
  /// From 0 to 100.
  [[nodiscard]] double score() const;

private:
  static constexpr int orders = 4;

  /// The translations' n-grams, at n - 1.
  std::array<std::int64_t, orders> matched{}, total{};
  std::int64_t referenceWords = 0;
};

} // namespace heddle::runtime
