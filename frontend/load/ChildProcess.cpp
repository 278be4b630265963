#include "frontend/load/ChildProcess.h"

#include "runtime/support/Error.h"
#include "runtime/support/FileDescriptor.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

namespace heddle {
namespace {

/// noexcept, because the frames above this one are the parent's business.
[[noreturn]] void beChild(const std::function<int(int)> &work, int output) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int crash : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT})
    std::signal(crash, SIG_DFL);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  int status = work(output);
  std::fflush(nullptr);
  _exit(status);
}

} // namespace

ChildResult runInChild(const std::function<int(int)> &work) {
  // Unlike a pipe, a file in memory never fills up, so it can be read after the child has gone.
  FileDescriptor output(memfd_create("heddle", MFD_CLOEXEC));
  std::fflush(nullptr);
  pid_t child = output ? fork() : -1;
  if (child < 0)
    throw Error("cannot start a process: {}", std::strerror(errno));
  if (child == 0)
    beChild(work, output.get());

  int status = 0;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR)
      throw Error("cannot wait for a process: {}", std::strerror(errno));

  std::string text(lseek(output.get(), 0, SEEK_END), '\0');
  if (pread(output.get(), text.data(), text.size(), 0) != std::ssize(text))
    throw Error("cannot read the output of a process: {}", std::strerror(errno));
  if (WIFSIGNALED(status))
    return {.signal = WTERMSIG(status), .output = text};
  return {.status = WEXITSTATUS(status), .output = text};
}

} // namespace heddle
