#pragma once

#include <cstdint>
#include <limits>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

/// What it takes to learn a vocabulary from a text of any size: all of its characters, and a
/// uniform sample of its lines. The same lines always give the same sample.
class TextSample {
public:
  /// Keeps lines that take up to about `capacity` bytes.
  explicit TextSample(size_t capacity = size_t{32} << 20) : capacity(capacity) {}

  void add(std::string_view line);

  [[nodiscard]] std::vector<std::string> lines() const;
  /// Each in UTF-8.
  [[nodiscard]] std::set<std::string> characters() const;
  /// The size of the whole text.
  [[nodiscard]] uint64_t bytes() const { return total; }

private:
  struct Line {
    uint64_t lot;
    std::string text;
    [[nodiscard]] size_t size() const { return sizeof(Line) + text.size(); }
  };

  void noteCharacters(std::string_view line);

  size_t capacity, held = 0;
  uint64_t total = 0;
  /// Each line draws a lot, and is kept while that is below a bar which falls as the sample fills.
  std::mt19937_64 lots; // NOLINT(bugprone-random-generator-seed): it is meant to repeat.
  uint64_t bar = std::numeric_limits<uint64_t>::max();
  std::vector<Line> kept;
  /// By code point.
  std::vector<bool> seen = std::vector<bool>(0x110000);
};

} // namespace heddle
