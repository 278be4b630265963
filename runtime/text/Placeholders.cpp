#include "runtime/text/Placeholders.h"

#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"

#include <fmt/format.h>

namespace heddle::runtime {
namespace {

/// `conversion` with the numbers of its arguments, which come after the first `used`. A * for the
/// width or the precision takes an argument of its own, before the value's.
std::string numberConversion(std::string_view conversion, int &used) {
  std::string rest;
  for (const char c : conversion.substr(1))
    rest += c == '*' ? fmt::format("*{}$", ++used) : std::string(1, c);
  return fmt::format("%{}${}", ++used, rest);
}

} // namespace

NumberedPlaceholders::NumberedPlaceholders(ProtectedText &line) {
  static const Regex conversion(UR"(%[-+#'*.0-9]*+[hlLjz]*+[diuoxXfFeEgGcsp@]$)");
  static const Regex field(UR"(\{(?:[:!][^{}]*+)?\}$)");
  // Numbers cannot be mixed with these, and beside %Y, %d is the day of a date.
  static const Regex other(UR"(%(?:\d++\$|[-#]?[aAbBHIMSyY]$)|\{\d++[:!}])");

  std::u32string conversions, fields;
  for (const char32_t c : line.text()) {
    if (kindOf(c) != SpanKind::Verbatim)
      continue;
    if (other.matchAt(line.spanOf(c)))
      return;
    if (conversion.matchAt(line.spanOf(c)))
      conversions += c;
    else if (field.matchAt(line.spanOf(c)))
      fields += c;
  }
  const bool isPrintf = conversions.size() > 1;
  if (!isPrintf && fields.size() < 2)
    return;

  int used = 0;
  for (const char32_t atom : isPrintf ? conversions : fields) {
    std::string plain = encodeUtf8(line.spanOf(atom));
    std::string numbered =
        isPrintf ? numberConversion(plain, used) : fmt::format("{{{}{}", used++, plain.substr(1));
    line.respell(atom, decodeUtf8(numbered));
    placeholders.push_back({.plain = std::move(plain), .numbered = std::move(numbered)});
  }
}

bool NumberedPlaceholders::removeNumbers(std::string &translation) const {
  std::string result;
  std::size_t done = 0;
  for (const auto &[plain, numbered] : placeholders) {
    const std::size_t next = translation.find(numbered, done);
    if (next == std::string::npos)
      return false;
    result.append(translation, done, next - done).append(plain);
    done = next + numbered.size();
  }
  translation = result.append(translation, done);
  return true;
}

} // namespace heddle::runtime
