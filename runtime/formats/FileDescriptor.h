#pragma once

#include <unistd.h>

namespace heddle {

/// Owns what `open` returned, which may be its failure.
class FileDescriptor {
public:
  explicit FileDescriptor(int number) : number(number) {}
  FileDescriptor(const FileDescriptor &) = delete;
  FileDescriptor &operator=(const FileDescriptor &) = delete;
  ~FileDescriptor() {
    if (number >= 0)
      close(number);
  }

  explicit operator bool() const { return number >= 0; }
  int get() const { return number; }

private:
  int number;
};

} // namespace heddle
