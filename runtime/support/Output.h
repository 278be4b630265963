#pragma once

#include "runtime/support/FileDescriptor.h"
#include "runtime/support/Input.h"

#include <exception>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace heddle::runtime {

/// Whether writing to either path would land in one place, even if nothing is there yet.
bool isSamePlace(const std::filesystem::path &a, const std::filesystem::path &b);

/// Nobody reads the output any more, which is no failure.
struct PipeClosed : std::exception {};

/// A file to write, or standard output for "-". A regular file is replaced by `commit` and left as
/// it was otherwise; anything else is written as it goes. Failures throw Error.
class Output {
public:
  /// Refuses a file that one of `inputs` reads, and the program's own.
  Output(const std::string &path, std::span<const Input *const> inputs);
  ~Output();
  Output(const Output &) = delete;
  Output &operator=(const Output &) = delete;

  [[nodiscard]] bool isTerminal() const;
  /// Writes without buffering. Throws PipeClosed if SIGPIPE is ignored and the reader has gone.
  void write(std::string_view text);
  /// On Windows, no Input may still have the file open.
  void commit();

private:
  void openDraft(const std::filesystem::path &path);
  [[noreturn]] void fail() const;

  std::string name;
  FileDescriptor file;
  /// Both are empty unless a regular file is being replaced.
  std::filesystem::path destination, draft;
  /// Whether the draft would be left behind if the process ended now.
  bool draftIsNamed = false;
};

} // namespace heddle::runtime
