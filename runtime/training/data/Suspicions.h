// Signs that a corpus is not what it is taken for. Each is shown every pair, in order.
#pragma once

#include "runtime/training/data/Corpus.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace heddle::runtime {

/// Long sentences have long translations. So where the lengths of the sources go with those of
/// their targets' neighbours instead, a line has been lost or added on one side.
class ShiftDetector {
public:
  void add(const TextPair &pair);
  /// About the first such stretch. No more pairs may follow.
  std::optional<std::string> warning();

private:
  struct Lengths {
    /// Logarithms, or NaN for no text.
    double source, target;
    std::int64_t line;
  };

  /// Of each source with the target `shift` lines on, over the window.
  [[nodiscard]] double correlation(int shift) const;
  void examine();

  std::vector<Lengths> window;
  std::optional<std::string> finding;
};

/// Counts the commonest words of the pair's two languages on both sides.
class SwapDetector {
public:
  explicit SwapDetector(const std::string &pair);

  void add(const TextPair &pair);
  [[nodiscard]] std::optional<std::string> warning() const;

private:
  std::array<std::string, 2> languages;
  /// By language, and then by side.
  std::array<std::array<std::int64_t, 2>, 2> hits{};
  std::int64_t pairs = 0;
};

} // namespace heddle::runtime
