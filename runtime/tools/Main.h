#pragma once

#include "runtime/support/Terminal.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

namespace heddle::runtime {

/// The `main` of a compiled program. `work` is given the program's name and returns its exit
/// status, and what it throws becomes a message.
template <class Work>
int runMain(const Work &work) {
  reserveStandardStreams();
  // Both then arrive as failed writes, which can be told apart and cleaned up after.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const char *name = program_invocation_short_name;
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
