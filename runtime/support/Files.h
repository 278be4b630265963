// Files by name, where the standard library falls short on some system. On Windows it takes neither
// every character nor a long path, and knows a file's time only to the second.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

namespace heddle::runtime {

/// The path that a user's text names. On Windows, std::filesystem would read each of its bytes as a
/// character; there this throws Error unless `name` is UTF-8.
std::filesystem::path pathNamed(const std::string &name);

using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE *)>;

/// Opens a file for its bytes as they are. Throws Error.
Stream openToRead(const std::filesystem::path &path);

bool isRegularFile(const std::filesystem::path &path);

/// Text that changes whenever the file does. A file that cannot be read has one too.
std::string versionOfFile(const std::filesystem::path &path);

} // namespace heddle::runtime
