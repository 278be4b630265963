#include "runtime/support/Spool.h"

#include "runtime/support/Error.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace heddle {
namespace {

/// /tmp is often kept in memory.
const char *spoolFolder() {
  if (const char *chosen = std::getenv("TMPDIR"); chosen != nullptr && *chosen != '\0')
    return chosen;
  return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

Error spoolError() {
  return Error("cannot keep the corpus's tokens in {}: {}; TMPDIR chooses another place",
               spoolFolder(), std::strerror(errno));
}

} // namespace

void Spool::append(std::string_view bytes) {
  constexpr std::size_t mostInMemory = 4 << 20;
  if (tail.size() >= mostInMemory)
    flush();
  tail += bytes;
}

void Spool::flush() {
  if (!file) {
    std::string path = fmt::format("{}/heddle-XXXXXX", spoolFolder());
    if (!file.emplace(mkostemp(path.data(), O_CLOEXEC)))
      throw spoolError();
    unlink(path.c_str());
  }
  if (!file->writeAll(tail))
    throw spoolError();
  flushed += std::ssize(tail);
  tail.clear();
}

void Spool::read(std::int64_t offset, std::span<std::byte> to) const {
  if (to.empty())
    return;
  if (offset >= flushed)
    std::memcpy(to.data(), &tail[offset - flushed], to.size());
  else if (pread(file->get(), to.data(), to.size(), offset) != std::ssize(to))
    throw spoolError();
}

} // namespace heddle
