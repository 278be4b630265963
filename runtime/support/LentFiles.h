#pragma once

#include <deque>
#include <string>
#include <string_view>

namespace heddle::runtime {

/// Only in WebAssembly, which has no files but these: bytes that can be read by a path for as long
/// as this lives. A file's time of change is a hash of its bytes. There is one of these at a time.
class LentFiles {
public:
  struct File {
    std::string path;
    std::string_view bytes;
  };

  LentFiles();
  ~LentFiles();
  LentFiles(const LentFiles &) = delete;
  LentFiles &operator=(const LentFiles &) = delete;

  /// Returns the file's path, which is `name` unless another has that.
  const char *add(std::string_view name, std::string_view bytes);
  /// Null if there is none.
  [[nodiscard]] const File *find(std::string_view path) const;

private:
  std::deque<File> files;
};

} // namespace heddle::runtime
