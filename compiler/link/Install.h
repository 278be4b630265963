// Puts a file in its place, where it appears complete or not at all.
#pragma once

#include "runtime/support/Scratch.h"

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace heddle {

/// A file that is written beside `output`, and replaces it on `commit`. If that is never reached,
/// because of an error or a signal, nothing is left of it. Each member throws Error.
class PendingFile {
public:
  /// Its name meanwhile, in a Scratch folder beside `output`.
  static constexpr const char *name = "partial";

  /// Claims the room for `size` bytes, which are zeros at first. So a disk that is too small is
  /// noticed before the work of filling the file.
  PendingFile(const std::filesystem::path &output, int64_t size, bool isExecutable);

  /// Several threads may write at once.
  void write(int64_t offset, std::string_view bytes) const;
  void commit() const;

private:
  [[noreturn]] void fail(int error) const;

  std::filesystem::path output;
  Scratch folder;
  FileDescriptor file;
};

/// Writes `bytes` to `output`, which until then stays as it was. Throws Error.
void install(std::string_view bytes, const std::filesystem::path &output);

} // namespace heddle
