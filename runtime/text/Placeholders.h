#pragma once

#include "runtime/text/ProtectedText.h"

namespace heddle::runtime {

/// Placeholders such as %s and {} get their values in order, so a translation that moves them swaps
/// the values. They are therefore translated in their numbered forms, %2$s and {1}, and lose the
/// numbers again unless they have moved.
class NumberedPlaceholders {
public:
  /// Numbers those of `line`, if it has several. Where they cannot all take numbers, as Go's %v
  /// cannot, it makes them Positional instead.
  explicit NumberedPlaceholders(ProtectedText &line);

  [[nodiscard]] bool empty() const { return placeholders.empty(); }
  /// Takes the numbers out of the whole line's translation, and returns true, if they are in order.
  bool removeNumbers(std::string &translation) const;

private:
  struct Placeholder {
    std::string plain, numbered;
  };

  std::vector<Placeholder> placeholders;
};

} // namespace heddle::runtime
