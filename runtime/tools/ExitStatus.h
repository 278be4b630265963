#pragma once

namespace heddle::runtime {

/// The command line has been answered already, with help, the version or a complaint.
struct ExitStatus {
  int value;
};

} // namespace heddle::runtime
