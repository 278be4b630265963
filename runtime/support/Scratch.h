// Temporary files, which a process does not leave behind when it is interrupted.
#pragma once

#include "runtime/support/FileDescriptor.h"

#include <filesystem>
#include <string_view>

namespace heddle {

/// A private folder in TMPDIR. It goes, with all that it holds, when this does or when a signal
/// ends the process.
class Scratch {
public:
  /// Throws Error.
  Scratch();
  /// Makes it in `parent` instead, so that its files can be renamed into that. Throws Error.
  explicit Scratch(const std::filesystem::path &parent) : Scratch(parent, "") {}
  ~Scratch();
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;

  [[nodiscard]] const std::filesystem::path &path() const { return folder; }
  [[nodiscard]] std::filesystem::path file(std::string_view name) const { return folder / name; }

private:
  /// `advice` ends the message of a failure.
  Scratch(const std::filesystem::path &parent, std::string_view advice);

  std::filesystem::path folder;
  /// Its place in the list that the signal handler reads.
  std::size_t slot = 0;
};

/// A file in memory, which can be written even when TMPDIR is full.
class MemoryFile {
public:
  /// Throws Error.
  MemoryFile();

  /// Valid in this process, and in a child of it until that executes a program.
  [[nodiscard]] std::filesystem::path path() const;

private:
  FileDescriptor file;
};

/// Throws Error.
void writeFile(const std::filesystem::path &path, std::string_view bytes);

} // namespace heddle
