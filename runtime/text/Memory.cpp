#include "runtime/text/Memory.h"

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
  for (const char c : trimmedOfLayout(text))
    if (const bool isSpace = layoutSpace.find(c) != std::string_view::npos;
        !isSpace || !single.ends_with(' '))
      single += isSpace ? ' ' : c;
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
  for (std::string &key : memoryKeys(entry.source, entry.context))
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
    entry.isApproved = entry.isApproved && entry.context.pluralForm == context.pluralForm &&
                       (entry.context.name.empty() || entry.context.name == context.name);
    if (entry.source != source) {
      const std::string_view inside = trimmedOfLayout(source);
      entry.target = std::string(source).replace(inside.data() - source.data(), inside.size(),
                                                 trimmedOfLayout(entry.target));
    }
    return entry;
  }
  return std::nullopt;
}

} // namespace heddle::runtime
