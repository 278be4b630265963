#include "runtime/documents/Edits.h"

#include <algorithm>
#include <map>
#include <utility>

namespace heddle::runtime {

std::string applyEdits(std::string_view original, std::vector<Edit> edits) {
  std::multimap<std::pair<std::size_t, std::size_t>, std::string> ordered;
  for (Edit &edit : edits)
    ordered.emplace(std::pair(edit.begin, edit.end), std::move(edit.text));
  std::string edited;
  std::size_t done = 0;
  for (const auto &[place, text] : ordered) {
    edited.append(original.substr(done, place.first - done)).append(text);
    done = place.second;
  }
  return edited.append(original.substr(done));
}

LineIndex::LineIndex(std::string_view text) : beginnings{0}, size(text.size()) {
  for (std::size_t i = 0; (i = text.find_first_of("\r\n", i)) != std::string_view::npos;) {
    const std::string_view ending = text[i] == '\n'                      ? "\n"
                                    : text.substr(i).starts_with("\r\n") ? "\r\n"
                                                                         : "\r";
    if (beginnings.size() == 1)
      firstEnding = ending;
    beginnings.push_back(i += ending.size());
  }
}

std::int64_t LineIndex::lineAt(std::size_t offset) const {
  return std::ranges::upper_bound(beginnings, offset) - beginnings.begin();
}

std::size_t LineIndex::beginningOf(std::int64_t line) const {
  return line <= std::ssize(beginnings) ? beginnings[line - 1] : size;
}

} // namespace heddle::runtime
