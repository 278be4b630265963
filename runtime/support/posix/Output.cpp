#include "runtime/support/Output.h"

#include "runtime/support/Error.h"
#include "runtime/support/Process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <random>
#include <system_error>

namespace heddle::runtime {
namespace {

namespace fs = std::filesystem;
using Status = struct stat;

std::string lastError() { return std::generic_category().message(errno); }

std::optional<Status> statusOf(int descriptor) {
  Status status{};
  return fstat(descriptor, &status) == 0 ? std::optional(status) : std::nullopt;
}

std::optional<Status> statusOf(const fs::path &path) {
  Status status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

bool sameRegularFile(const std::optional<Status> &a, const std::optional<Status> &b) {
  return a && b && S_ISREG(a->st_mode) && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/// Whether to try a failed write again. Another process may have made an inherited descriptor
/// non-blocking, and this then waits until it has room.
bool shouldRetryWrite(int descriptor) {
  if (errno != EAGAIN)
    return errno == EINTR;
  pollfd ready{.fd = descriptor, .events = POLLOUT, .revents = 0};
  poll(&ready, 1, -1);
  return true;
}

/// Where writing to `path` would land, even if nothing is there yet.
fs::path followLinks(fs::path path) {
  constexpr int mostLinks = 40; // As for Linux. Links may form a circle.
  std::error_code ignored;
  for (int link = 0; link < mostLinks && fs::is_symlink(path, ignored); ++link)
    path = path.parent_path() / fs::read_symlink(path);
  return fs::absolute(path, ignored);
}

fs::path pathOf(const FileDescriptor &file) { return fmt::format("/proc/self/fd/{}", file.get()); }

} // namespace

bool isSamePlace(const fs::path &a, const fs::path &b) {
  const fs::path first = followLinks(a), second = followLinks(b);
  std::error_code absent;
  return first.filename() == second.filename() &&
         fs::equivalent(first.parent_path(), second.parent_path(), absent);
}

Output::Output(const std::string &path, std::span<const Input *const> inputs)
    : name(path == "-" ? "standard output" : fmt::format("'{}'", path)) {
  const auto existing = path == "-" ? statusOf(STDOUT_FILENO) : statusOf(path);
  if (!existing && (errno != ENOENT || path.empty()))
    fail();
  for (const Input *input : inputs)
    if (sameRegularFile(existing, statusOf(input->descriptor())))
      throw Error("cannot write {}: it is also the input", name);
  if (sameRegularFile(existing, statusOf(programFile())))
    throw Error("cannot write {}: it is this translator itself", name);

  if (path == "-" || sameRegularFile(existing, statusOf(STDOUT_FILENO)))
    file = FileDescriptor(dup(STDOUT_FILENO));
  else if (existing && !S_ISREG(existing->st_mode))
    file = FileDescriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  else if (!existing || access(path.c_str(), W_OK) == 0)
    openDraft(path);
  if (!file)
    fail();
  if (existing && !draft.empty())
    fchmod(file.get(), existing->st_mode & ACCESSPERMS);
}

Output::~Output() {
  if (draftIsNamed)
    unlink(draft.c_str());
}

void Output::openDraft(const fs::path &path) {
  destination = followLinks(path);
  const fs::path folder = destination.parent_path();
  draft = folder / fmt::format(".heddle-{:08x}", std::random_device()());
  // A file without a name leaves nothing behind even if the process is killed, but not every file
  // system has them, and naming one takes /proc.
  file = FileDescriptor(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE));
  if (file && statusOf(pathOf(file)))
    return;
  file = FileDescriptor(open(draft.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE));
  draftIsNamed = static_cast<bool>(file);
}

bool Output::isTerminal() const { return isatty(file.get()) != 0; }

void Output::write(std::string_view text) {
  while (!text.empty()) {
    if (const ssize_t size = ::write(file.get(), text.data(), text.size()); size >= 0)
      text.remove_prefix(size);
    else if (errno == EPIPE)
      throw PipeClosed();
    else if (!shouldRetryWrite(file.get()))
      fail();
  }
}

void Output::commit() {
  if (draft.empty())
    return;
  // A network file system may report a full disk only now.
  if (fdatasync(file.get()) != 0)
    fail();
  if (!draftIsNamed &&
      linkat(AT_FDCWD, pathOf(file).c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) != 0)
    fail();
  draftIsNamed = true;
  if (rename(draft.c_str(), destination.c_str()) != 0)
    fail();
  draftIsNamed = false;
}

void Output::fail() const { throw Error("cannot write {}: {}", name, lastError()); }

} // namespace heddle::runtime
