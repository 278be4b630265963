#include "runtime/support/DiskSpace.h"

#include "runtime/support/Error.h"

namespace heddle::runtime {

std::string inBytes(std::uint64_t size) {
  auto bytes = static_cast<double>(size);
  if (bytes < 1e3)
    return fmt::format("{} bytes", size);
  if (bytes < 1e6)
    return fmt::format("{:.1f} kB", bytes / 1e3);
  return bytes < 1e9 ? fmt::format("{:.1f} MB", bytes / 1e6)
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

void requireRoom(const std::filesystem::path &folder, std::uint64_t size, std::string_view what) {
  std::error_code unknown;
  std::filesystem::path place = absolute(folder);
  while (!exists(place, unknown) && place.has_relative_path())
    place = place.parent_path();
  // Some network file systems report no size at all. There, writing has to find out.
  if (const auto disk = space(place, unknown);
      !unknown && disk.capacity > 0 && disk.available < size)
    throw Error("too little disk space in {}: {} would take at least {}, and {} are free",
                place.string(), what, inBytes(size), inBytes(disk.available));
}

} // namespace heddle::runtime
