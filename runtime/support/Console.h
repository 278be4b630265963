// What Terminal.h needs of the system. Failures are ignored, as there is nowhere to report them.
#pragma once

#include <string>

namespace heddle::runtime {

/// `text` is UTF-8.
void writeToStandardError(const std::string &text);

/// Whether standard error is a terminal, and one that `redrawLine` works on.
bool canRedrawLine();

/// Replaces the line that the cursor is on with as much of `text` as fits. A line that wrapped
/// could not be drawn over.
void redrawLine(const std::string &text);

} // namespace heddle::runtime
