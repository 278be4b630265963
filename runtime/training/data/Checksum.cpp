#include "runtime/training/data/Checksum.h"

#include <zlib.h>

namespace heddle {

std::uint32_t checksumOf(std::string_view bytes, std::uint32_t before) {
  // zlib takes a null pointer, which an empty view may hold, as a request to start again.
  if (bytes.empty())
    return before;
  return crc32_z(before, reinterpret_cast<const Bytef *>(bytes.data()), bytes.size());
}

} // namespace heddle
