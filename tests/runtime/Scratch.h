#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace heddle::runtime {

/// A temporary folder for one test.
class Scratch {
public:
  Scratch() { std::filesystem::create_directories(path); }
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;

  void write(const std::string &name, const std::string &text) const {
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name) << text;
  }

  [[nodiscard]] std::string read(const std::string &name) const {
    std::ifstream file(path / name);
    return {std::istreambuf_iterator(file), {}};
  }

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("heddle-runtime-" + std::to_string(getpid()));
};

} // namespace heddle::runtime
