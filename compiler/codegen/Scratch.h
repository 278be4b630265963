#pragma once

#include <filesystem>
#include <string_view>

namespace heddle {

/// A temporary folder. It goes when this does, and its files go on a fatal signal too.
class Scratch {
public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;

  /// The path for a file of that name. Safe to call from several threads.
  [[nodiscard]] std::filesystem::path file(std::string_view name) const;

private:
  std::filesystem::path folder;
};

/// Throws Error.
void writeFile(const std::filesystem::path &path, std::string_view bytes);

/// Copies `file` to `output`, which until then stays as it was. Throws Error.
void install(const std::filesystem::path &file, const std::filesystem::path &output);

} // namespace heddle
