#pragma once

#include "runtime/support/FileDescriptor.h"

#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

namespace heddle::runtime {

/// A file to read, or standard input for "-". Failures throw Error.
class Input {
public:
  explicit Input(const std::string &path);

  [[nodiscard]] int descriptor() const { return file.get(); }
  /// As a message would have it.
  [[nodiscard]] const std::string &name() const { return description; }
  /// Nothing unless it is a regular file.
  [[nodiscard]] std::optional<std::int64_t> bytesLeft() const;
  /// What is ready, waiting only if nothing is. Empty at the end, and nothing if `stop` came first,
  /// which ends the reading for good.
  std::optional<std::string_view> read(std::span<char> buffer, const std::stop_token &stop = {});

private:
  std::string description;
  FileDescriptor file;
  /// With POSIX, this becomes readable to end a wait.
  FileDescriptor interruption;
};

} // namespace heddle::runtime
