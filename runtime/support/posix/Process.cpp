#include "runtime/support/Process.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>

namespace heddle::runtime {
namespace {

std::atomic<bool> signalledToStop = false;

} // namespace

const char *programName() { return program_invocation_short_name; }

std::filesystem::path programFile() {
  // Unlike /proc/self/exe, this needs no /proc and holds in an emulator.
  return reinterpret_cast<const char *>(getauxval(AT_EXECFN)); // NOLINT(performance-no-int-to-ptr)
}

std::vector<std::string> argumentsInUtf8(int argc, char **argv) { return {argv, argv + argc}; }

void reserveStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(stream, F_GETFD) < 0) // Its number is then the lowest that is free.
      open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

void ignoreWriteSignals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void catchStopSignals() {
  // A second signal does no more than the first, since a terminal and a parent may both send one.
  // SIGUSR1 is the only one that mpirun passes on without soon following it with SIGKILL.
  for (const int number : {SIGINT, SIGTERM, SIGUSR1})
    std::signal(number, [](int) { signalledToStop = true; });
}

bool stopSignalCame() { return signalledToStop; }

} // namespace heddle::runtime
