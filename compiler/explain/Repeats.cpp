#include "compiler/explain/Repeats.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

using llvm::ArrayRef;
using llvm::StringRef;

namespace heddle {

static Repeat largestRepeat(ArrayRef<StringRef> list) {
  const auto saving = [](const Repeat &repeat) { return repeat.period * (repeat.times - 1); };
  Repeat best = {0, list.size(), 1};
  for (size_t period = 1; 2 * period <= list.size(); period++) {
    for (size_t first = 0, next = period; next < list.size(); next++) {
      if (list[next] != list[next - period])
        first = next + 1 - period;
      else if (const Repeat found = {first, period, (next + 1 - first) / period};
               saving(found) > saving(best))
        best = found;
    }
  }
  return best;
}

std::vector<Repeat> findRepeats(ArrayRef<StringRef> list) {
  if (list.empty())
    return {};
  const Repeat largest = largestRepeat(list);
  const size_t end = largest.first + largest.period * largest.times;
  std::vector<Repeat> repeats = findRepeats(list.take_front(largest.first));
  repeats.push_back(largest);
  for (const Repeat &later : findRepeats(list.drop_front(end)))
    repeats.push_back({end + later.first, later.period, later.times});
  return repeats;
}

std::vector<std::string> foldNames(ArrayRef<StringRef> names) {
  using Path = llvm::SmallVector<StringRef>;
  const auto alike = [](StringRef a, StringRef b) {
    const auto isNumber = [](StringRef part) {
      return part == "*" || (!part.empty() && llvm::all_of(part, llvm::isDigit));
    };
    return a == b || (isNumber(a) && isNumber(b));
  };
  std::vector<Path> paths;
  for (const StringRef name : names) {
    Path path;
    name.split(path, '.');
    const auto known = llvm::find_if(
        paths, [&](const Path &other) { return std::ranges::equal(other, path, alike); });
    if (known == paths.end()) {
      paths.push_back(path);
      continue;
    }
    for (auto [folded, part] : llvm::zip(*known, path))
      if (folded != part)
        folded = "*";
  }
  std::vector<std::string> folded;
  folded.reserve(paths.size());
  for (const Path &path : paths)
    folded.push_back(llvm::join(path, "."));
  return folded;
}

} // namespace heddle
