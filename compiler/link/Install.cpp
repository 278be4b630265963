#include "compiler/link/Install.h"

#include "runtime/support/Error.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

namespace fs = std::filesystem;

namespace heddle {

PendingFile::PendingFile(const fs::path &output, int64_t size, bool isExecutable)
    : output(output), folder(absolute(output).parent_path()),
      file(open(folder.file(name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC,
                isExecutable ? 0777 : 0666)) {
  if (!file)
    fail(errno);
  if (const int error = size > 0 ? posix_fallocate(file.get(), 0, size) : 0)
    fail(error);
}

void PendingFile::write(int64_t offset, std::string_view bytes) const {
  if (!file.writeAllAt(offset, bytes))
    fail(errno);
}

void PendingFile::commit() const {
  // A network file system may report a failed write only when a descriptor is closed.
  const int copy = dup(file.get());
  if (copy < 0 || close(copy) != 0 || std::rename(folder.file(name).c_str(), output.c_str()) != 0)
    fail(errno);
}

void PendingFile::fail(int error) const {
  throw Error("cannot write {}: {}", output.string(), std::strerror(error));
}

void install(std::string_view bytes, const fs::path &output) {
  const PendingFile file(output, std::ssize(bytes), /*isExecutable=*/false);
  file.write(0, bytes);
  file.commit();
}

} // namespace heddle
