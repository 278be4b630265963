#pragma once

#include "runtime/support/Process.h"
#include "runtime/support/Terminal.h"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

namespace heddle::runtime {

/// The command line has been answered already, with help, the version or a complaint.
struct ExitStatus {
  int value;
};

/// The `main` of a compiled program. `work` is given the program's name and returns its exit
/// status, and what it throws becomes a message.
template <class Work>
int runMain(const Work &work) {
  reserveStandardStreams();
  ignoreWriteSignals();
  const char *name = programName();
  try {
    return work(name);
  } catch (const std::bad_alloc &) {
    std::fprintf(stderr, "%s: error: out of memory\n", name);
  } catch (const std::exception &error) {
    printMessage(fmt::format("{}: error: {}\n", name, error.what()));
  }
  return EXIT_FAILURE;
}

} // namespace heddle::runtime
