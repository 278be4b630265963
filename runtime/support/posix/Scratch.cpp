#include "runtime/support/Scratch.h"

#include "runtime/support/Error.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <cstring>
#include <mutex>

namespace heddle {
namespace {

/// A signal handler can neither lock nor allocate, so the folders are listed in fixed slots.
struct LiveFolder {
  /// The process that made the folder, as a forked child must leave it alone; 0 if there is none.
  std::atomic<pid_t> owner = 0;
  std::array<char, PATH_MAX> path{};
};
std::array<LiveFolder, 16> liveFolders;

/// Removes a file, or a folder with all that it holds, by calls that are safe in a signal handler.
void removeTree(int parent, const char *name) {
  // Other threads may still be adding files, so one pass over a folder is not always enough.
  constexpr int mostPasses = 100;
  if (unlinkat(parent, name, 0) == 0)
    return;
  for (int pass = 0; pass < mostPasses; ++pass) {
    if (unlinkat(parent, name, AT_REMOVEDIR) == 0 || errno != ENOTEMPTY)
      return;
    const FileDescriptor folder(
        openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    alignas(dirent64) std::array<char, 1024> entries;
    for (ssize_t size = 0; (size = getdents64(folder.get(), entries.data(), entries.size())) > 0;)
      for (ssize_t offset = 0; offset < size;) {
        const auto *entry = reinterpret_cast<const dirent64 *>(&entries[offset]);
        if (const std::string_view inner = entry->d_name; inner != "." && inner != "..")
          removeTree(folder.get(), entry->d_name);
        offset += entry->d_reclen;
      }
  }
}

void removeFoldersAndDie(int number) {
  for (const LiveFolder &folder : liveFolders)
    if (folder.owner == getpid())
      removeTree(AT_FDCWD, folder.path.data());
  std::signal(number, SIG_DFL);
  std::raise(number);
}

/// A signal that is ignored, as under nohup, or that has a handler already, stays as it is.
void catchFatalSignals() {
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, SIGXFSZ, SIGABRT,
                           SIGBUS, SIGSEGV, SIGILL, SIGFPE})
    if (struct sigaction now{}; sigaction(number, nullptr, &now) == 0 && now.sa_handler == SIG_DFL)
      std::signal(number, removeFoldersAndDie);
}

std::filesystem::path temporaryFolder() {
  const char *variable = std::getenv("TMPDIR");
  return std::filesystem::absolute(variable && *variable ? variable : "/tmp");
}

} // namespace

Scratch::Scratch() : Scratch(temporaryFolder(), "; TMPDIR chooses another place") {}

Scratch::Scratch(const std::filesystem::path &parent, std::string_view advice) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  catchFatalSignals();
  slot = std::ranges::find(liveFolders, 0, [](const LiveFolder &f) { return f.owner.load(); }) -
         liveFolders.begin();
  if (slot == liveFolders.size())
    throw Error("cannot have more than {} temporary folders at once", liveFolders.size());

  std::string name = parent / "heddle-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw Error("cannot make a temporary folder in {}: {}{}", parent.string(), std::strerror(errno),
                advice);
  folder = name;
  liveFolders[slot].path[name.copy(liveFolders[slot].path.data(), PATH_MAX - 1)] = '\0';
  liveFolders[slot].owner = getpid();
}

Scratch::~Scratch() {
  removeTree(AT_FDCWD, folder.c_str());
  liveFolders[slot].owner = 0;
}

MemoryFile::MemoryFile() : file(memfd_create("heddle", MFD_CLOEXEC)) {
  if (!file)
    throw Error("cannot make a file in memory: {}", std::strerror(errno));
}

std::filesystem::path MemoryFile::path() const {
  return fmt::format("/proc/self/fd/{}", file.get());
}

void writeFile(const std::filesystem::path &path, std::string_view bytes) {
  const FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file || !file.writeAll(bytes))
    throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
}

} // namespace heddle
