// Which form of a message each number takes, as the field Plural-Forms of a PO file says it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace heddle::runtime {

/// No language has more than six.
constexpr std::size_t maxPluralForms = 16;

struct PluralForm {
  /// A number that takes the form, and that is above 1 if any such number does.
  std::optional<std::int64_t> typical = {};
  bool isTakenByOne = false;
  /// Whether so many numbers take it that msgfmt wants the message to show the number.
  bool isFrequent = false;
};

/// The forms of a rule such as "nplurals=2; plural=(n != 1);". Throws Error.
std::vector<PluralForm> parsePluralForms(std::string_view rule);

/// The usual rule for a locale such as "de" or "pt_BR", or an empty string if none is known.
std::string_view pluralRuleOf(std::string_view locale);

} // namespace heddle::runtime
