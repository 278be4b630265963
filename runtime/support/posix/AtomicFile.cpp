#include "runtime/support/AtomicFile.h"

#include "runtime/support/Error.h"
#include "runtime/support/FileDescriptor.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

namespace heddle {
namespace {

constexpr int writing = O_WRONLY | O_CREAT | O_CLOEXEC;

/// Makes a rename last. Not every file system can, and the file is whole either way.
void syncFolderOf(const std::filesystem::path &path) {
  const FileDescriptor folder(open(absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (folder)
    fsync(folder.get());
}

} // namespace

void writeAtomically(const std::filesystem::path &path, std::span<const std::string_view> pieces) {
  const std::string partial = path.string().append(partialSuffix);
  // Opening what is left there would write through it, if it were a link.
  unlink(partial.c_str());
  const FileDescriptor file(open(partial.c_str(), writing | O_EXCL, 0666));
  const auto append = [&](std::string_view piece) { return file.writeAll(piece); };
  if (!file || !std::ranges::all_of(pieces, append) || fsync(file.get()) != 0 ||
      std::rename(partial.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    unlink(partial.c_str());
    throw Error("cannot write {}: {}", path.string(), std::strerror(cause));
  }
  syncFolderOf(path);
}

void appendToFile(const std::filesystem::path &path, std::string_view bytes) {
  const FileDescriptor file(open(path.c_str(), writing | O_APPEND, 0666));
  if (!file || !file.writeAll(bytes))
    throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
}

FolderLock::FolderLock(const std::filesystem::path &path)
    : folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (!folder)
    throw Error("cannot open the folder {}: {}", path.string(), std::strerror(errno));
  heldElsewhere = flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

} // namespace heddle
