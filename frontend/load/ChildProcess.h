#pragma once

#include <functional>
#include <string>

namespace heddle {

/// How a child process ended.
struct ChildResult {
  /// The signal that killed it, or 0 if it exited with `status`.
  int signal = 0, status = 0;
  std::string output;
};

/// Runs `work` in a copy of this process, which must have only one thread. `work` is given a file
/// descriptor for its output and returns the exit status. Standard input is empty and standard
/// output goes to standard error, as the parent's may carry the user's text.
ChildResult runInChild(const std::function<int(int output)> &work);

} // namespace heddle
