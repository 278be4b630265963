#pragma once

#include "runtime/support/Unicode.h"

#include <memory>
#include <optional>
#include <vector>

struct pcre2_real_code_32;

namespace heddle::runtime {

/// A PCRE2 pattern over code points, in which \w, \d and \s have their Unicode meanings. Any
/// threads may use it at once.
class Regex {
public:
  /// The whole match, and then each group. One that took no part is empty.
  using Match = std::vector<Text>;

  /// Throws Error.
  explicit Regex(Text pattern);

  /// The match that begins at `from`. A lookbehind sees the text before it.
  [[nodiscard]] std::optional<Match> matchAt(Text text, std::size_t from = 0) const;
  /// The length of that match, or 0.
  [[nodiscard]] std::size_t lengthAt(Text text, std::size_t from = 0) const;
  /// The first match that begins at `from` or later.
  [[nodiscard]] std::optional<Match> find(Text text, std::size_t from = 0) const;
  /// All matches that do not overlap, from left to right. An empty match does not count where
  /// another has just ended.
  [[nodiscard]] std::vector<Text> findAll(Text text) const;

private:
  [[nodiscard]] std::optional<Match> run(Text text, std::size_t from, std::uint32_t options) const;

  std::unique_ptr<pcre2_real_code_32, void (*)(pcre2_real_code_32 *)> code;
};

/// Where `part`, which is a view into `text`, begins and ends in it.
inline std::size_t beginOf(Text part, Text text) { return part.begin() - text.begin(); }
inline std::size_t endOf(Text part, Text text) { return part.end() - text.begin(); }

} // namespace heddle::runtime
