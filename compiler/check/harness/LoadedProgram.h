#pragma once

#include "runtime/exec/Runner.h"

#include <filesystem>
#include <memory>

namespace heddle {

/// A shared object that holds a compiled model, loaded into this process.
class LoadedProgram {
public:
  explicit LoadedProgram(const std::filesystem::path &path);

  [[nodiscard]] const heddle_program &program() const { return *loaded; }
  /// Opens the device for `isa`, which lasts as long as this does.
  runtime::Model open(std::string_view isa, int threads = 2);

private:
  std::shared_ptr<const heddle_program> loaded;
  std::vector<std::unique_ptr<runtime::Device>> devices;
};

} // namespace heddle
