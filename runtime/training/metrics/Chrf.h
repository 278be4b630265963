#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace heddle::runtime {

/// Corpus chrF with sacreBLEU's defaults: runs of up to six characters, without white space, and
/// recall weighted twice as much as precision.
class Chrf {
public:
  void add(std::string_view translation, std::string_view reference);
  /// From 0 to 100.
  [[nodiscard]] double score() const;

private:
  struct Counts {
    std::int64_t given = 0, wanted = 0, matched = 0;
  };
  /// Of n-grams, at n - 1.
  std::array<Counts, 6> orders{};
};

} // namespace heddle::runtime
