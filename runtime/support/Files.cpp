#include "runtime/support/Files.h"

#include "runtime/support/Error.h"

#include <cerrno>
#include <cstring>

namespace heddle::runtime {

std::filesystem::path pathNamed(const std::string &name) { return name; }

Stream openToRead(const std::filesystem::path &path) {
  Stream stream(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!stream)
    throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  return stream;
}

bool isRegularFile(const std::filesystem::path &path) {
  std::error_code absent;
  return is_regular_file(path, absent);
}

std::string versionOfFile(const std::filesystem::path &path) {
  std::error_code unreadable;
  return fmt::format(
      "{} {}", file_size(path, unreadable),
      static_cast<std::int64_t>(last_write_time(path, unreadable).time_since_epoch().count()));
}

} // namespace heddle::runtime
