#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string_view>

namespace heddle {

/// A file's bytes, read-only. Copies share one mapping, which stays where it is.
class MappedFile {
public:
  /// Throws Error if the file cannot be read, or is only Git LFS's stand-in for the real one.
  explicit MappedFile(const std::filesystem::path &path);

  std::string_view bytes() const { return {start.get(), size}; }

private:
  std::shared_ptr<char> start;
  size_t size = 0;
};

} // namespace heddle
