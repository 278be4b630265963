#include "runtime/support/FileDescriptor.h"

namespace heddle {

bool FileDescriptor::writeAllAt(std::int64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(number, bytes.data(), bytes.size(), offset);
    if (written >= 0) {
      bytes.remove_prefix(written);
      offset += written;
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

} // namespace heddle
