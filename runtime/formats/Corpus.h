#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace heddle {

/// Two UTF-8 files, plain or gzipped, in which each line of one translates that line of the other.
struct Corpus {
  std::filesystem::path source, target;

  /// For messages.
  [[nodiscard]] std::string name() const { return source.string() + " and " + target.string(); }
};

struct TextPair {
  /// Valid UTF-8, possibly blank. They last only for the call that is given them.
  std::string_view source, target;
  /// From 1.
  std::int64_t line;
};

/// Hands over every pair in order, and returns their number. Throws Error, possibly after the last
/// pair, if the files are unreadable, damaged, empty or of unequal length.
std::int64_t forEachPair(const Corpus &corpus, const std::function<void(const TextPair &)> &use);

} // namespace heddle
