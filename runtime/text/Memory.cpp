#include "runtime/text/Memory.h"

#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

#include <fmt/format.h>

#include <array>

namespace heddle::runtime {
namespace {

constexpr std::string_view layoutSpace = " \t\r\n";

std::string_view trimmedOfLayout(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(layoutSpace), text.size()));
  return text.substr(0, text.find_last_not_of(layoutSpace) + 1);
}

std::string withSingleSpaces(std::string_view text) {
  std::string single;
  for (const char32_t c : decodeUtf8(trimmedOfLayout(text)))
    if (!isSpace(c) || !single.ends_with(' '))
      appendUtf8(single, isSpace(c) ? U' ' : c);
  return single;
}

/// The keys of `source`, from the most particular to the least.
std::array<std::string, 3> memoryKeys(std::string_view source, const Memory::Context &context) {
  const std::string loose = withSingleSpaces(source);
  const std::string suffix = fmt::format("{}{} {}", '\0', context.pluralForm, context.name);
  return {fmt::format("={}{}", source, suffix), fmt::format("~{}{}", loose, suffix), "*" + loose};
}

} // namespace

void Memory::add(Entry entry) {
  if (isBlank(entry.source) || isBlank(entry.target))
    return;
  for (std::string &key : memoryKeys(entry.source, entry.context.value_or(Context())))
    if (std::size_t &held = index.try_emplace(std::move(key), entries.size()).first->second;
        held < entries.size() && entry.isApproved && !entries[held].isApproved)
      held = entries.size();
  entries.push_back(std::move(entry));
}

std::optional<Memory::Entry> Memory::find(std::string_view source, const Context &context,
                                          bool takesDrafts) const {
  for (const std::string &key : memoryKeys(source, context)) {
    const auto found = index.find(key);
    if (found == index.end() || !(takesDrafts || entries[found->second].isApproved))
      continue;
    Entry entry = entries[found->second];
    const Context own = entry.context.value_or(Context{.name = context.name});
    entry.isApproved =
        entry.isApproved && own.name == context.name && own.pluralForm == context.pluralForm;
    if (entry.source != source) {
      const std::string_view inside = trimmedOfLayout(source);
      // Lines that the source does not have are only the layout of the memory's file.
      const std::string_view target = trimmedOfLayout(entry.target);
      const bool unwraps = inside.find('\n') == std::string_view::npos &&
                           target.find('\n') != std::string_view::npos;
      entry.target =
          std::string(source).replace(inside.data() - source.data(), inside.size(),
                                      unwraps ? withSingleSpaces(target) : std::string(target));
    }
    return entry;
  }
  return std::nullopt;
}

} // namespace heddle::runtime
