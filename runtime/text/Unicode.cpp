#include "runtime/text/Unicode.h"

#include <array>
#include <span>

namespace heddle::runtime {
namespace {

/// Every `stride`th character from `first` to `last` changes its case by adding `shift`.
struct CaseRun {
  char32_t first, last, stride;
  std::int32_t shift;
};

// An entry of classRuns is a run's first character, followed by four bits for its class.
#include "runtime/text/UnicodeTables.inc"

constexpr CharacterClass lookUp(char32_t c) {
  const auto *next = std::ranges::upper_bound(classRuns, (c << 4) | 0xf);
  return static_cast<CharacterClass>(next[-1] & 0xf);
}

constexpr auto asciiClasses = [] {
  std::array<CharacterClass, 128> classes{};
  for (char32_t c = 0; c < classes.size(); ++c)
    classes[c] = lookUp(c);
  return classes;
}();

char32_t convert(std::span<const CaseRun> runs, char32_t c) {
  const auto run = std::ranges::lower_bound(runs, c, {}, &CaseRun::last);
  const bool inRun = run != runs.end() && c >= run->first && (c - run->first) % run->stride == 0;
  return inRun ? c + run->shift : c;
}

} // namespace

CharacterClass classOf(char32_t c) {
  if (c < asciiClasses.size())
    return asciiClasses[c];
  return c > 0x10ffff ? CharacterClass::Other : lookUp(c);
}

char32_t toLower(char32_t c) {
  // Its lower case has two characters in Unicode, and one in the languages that use it.
  return c == U'İ' ? U'i' : convert(lowerRuns, c);
}

char32_t toUpper(char32_t c) { return convert(upperRuns, c); }

} // namespace heddle::runtime
