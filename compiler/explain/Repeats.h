#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace heddle {

/// The `period` elements of a list from `first`, `times` times over.
struct Repeat {
  size_t first, period, times;
};

/// Covers `list` with repeats, in order, taking first those that fold the most away.
std::vector<Repeat> findRepeats(llvm::ArrayRef<llvm::StringRef> list);

/// `names`, where those that differ only in their numbers are one, with a `*` for each of those.
std::vector<std::string> foldNames(llvm::ArrayRef<llvm::StringRef> names);

} // namespace heddle
