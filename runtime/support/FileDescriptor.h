#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <string_view>
#include <utility>

namespace heddle {

/// Owns what `open` returned, which may be its failure. On Windows, the C library keeps the
/// numbers.
class FileDescriptor {
public:
  explicit FileDescriptor(int number = -1) : number(number) {}
  FileDescriptor(FileDescriptor &&other) noexcept : number(std::exchange(other.number, -1)) {}
  FileDescriptor &operator=(FileDescriptor &&other) noexcept {
    std::swap(number, other.number);
    return *this;
  }
  ~FileDescriptor() {
    if (number >= 0)
      close(number);
  }

  explicit operator bool() const { return number >= 0; }
  int get() const { return number; }

  /// Returns false if it fails, and `errno` then says why.
  bool writeAll(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = write(number, bytes.data(), bytes.size());
      if (written >= 0)
        bytes.remove_prefix(written);
      else if (errno != EINTR)
        return false;
    }
    return true;
  }

  /// The same at `offset`, which several threads may do at once.
  bool writeAllAt(std::int64_t offset, std::string_view bytes) const;

private:
  int number;
};

} // namespace heddle
