#pragma once

#include "runtime/support/FileDescriptor.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace heddle {

/// Bytes that are written once and read in any order. All but the last few megabytes are in a file
/// without a name, which so never outlives the process. Failures throw Error.
class Spool {
public:
  void append(std::string_view bytes);
  [[nodiscard]] std::int64_t size() const { return flushed + std::ssize(tail); }
  /// From within what one call appended.
  void read(std::int64_t offset, std::span<std::byte> to) const;

private:
  void flush();

  std::optional<FileDescriptor> file;
  std::int64_t flushed = 0;
  std::string tail;
};

} // namespace heddle
