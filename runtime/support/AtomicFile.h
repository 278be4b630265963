#pragma once

#include "runtime/support/FileDescriptor.h"

#include <filesystem>
#include <span>
#include <string_view>

namespace heddle {

/// Ends the name that a file has while it is written. Only a killed process leaves one behind.
/// It names heddle, so that a file with such a name can be taken for heddle's own.
constexpr std::string_view partialSuffix = ".heddle-partial";

/// Replaces `path` with `pieces`, end to end. Whatever happens, a power cut included, `path` is
/// either as it was or complete. Only one process may write a path at a time. Throws Error.
void writeAtomically(const std::filesystem::path &path, std::span<const std::string_view> pieces);

inline void writeAtomically(const std::filesystem::path &path, std::string_view bytes) {
  writeAtomically(path, std::span(&bytes, 1));
}

/// Adds to the end of a file, which is made if need be. A failure may leave a part of `bytes`
/// there. Throws Error.
void appendToFile(const std::filesystem::path &path, std::string_view bytes);

/// Tells other processes that this one is writing in a folder. The system drops the lock however
/// the process ends. On a file system that has no locks, it does nothing.
class FolderLock {
public:
  /// Throws Error if the folder cannot be opened.
  explicit FolderLock(const std::filesystem::path &path);

  /// Whether another process had the lock, so that this one did not get it.
  [[nodiscard]] bool isHeldElsewhere() const { return heldElsewhere; }

private:
  FileDescriptor folder;
  bool heldElsewhere = false;
};

} // namespace heddle
