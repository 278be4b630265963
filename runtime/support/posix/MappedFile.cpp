#include "runtime/support/MappedFile.h"

#include "runtime/support/Error.h"
#include "runtime/support/FileDescriptor.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>

namespace heddle {

MappedFile::MappedFile(const std::filesystem::path &path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0)
    throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  if (!S_ISREG(status.st_mode))
    throw Error("cannot read {}: it is not a regular file", path.string());

  size = status.st_size;
  if (size == 0)
    return;
  void *address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (address == MAP_FAILED)
    throw Error("cannot map {}: {}", path.string(), std::strerror(errno));
  start.reset(static_cast<char *>(address), [length = size](char *at) { munmap(at, length); });

  if (bytes().starts_with("version https://git-lfs.github.com/spec/"))
    throw Error("{} is a Git LFS pointer, not the file itself; run `git lfs pull` in its folder",
                path.string());
}

} // namespace heddle
