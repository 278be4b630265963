#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace heddle::runtime {

/// How often each character occurs in a text. One with accents after it is a character of its own,
/// as a tokenizer may compose them.
class CharacterCounts {
public:
  void add(std::string_view line);
  /// By their UTF-8.
  [[nodiscard]] std::map<std::string, std::int64_t> all() const;

private:
  std::array<std::int64_t, 128> ascii{};
  std::map<std::string, std::int64_t> others;
};

/// Such as "Ö (12), Ä (3)": the commonest first, and only so many.
std::string listCharacters(const std::map<std::string, std::int64_t> &counts);

} // namespace heddle::runtime
