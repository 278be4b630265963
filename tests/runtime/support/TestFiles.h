// For tests that write the files they read.
#pragma once

#include "runtime/support/Error.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

/// Expects `expression` to throw an Error whose message contains `text`.
#define EXPECT_ERROR(expression, text)                                                             \
  EXPECT_THAT([&] { (void)(expression); },                                                         \
              ::testing::ThrowsMessage<heddle::Error>(::testing::HasSubstr(text)))

namespace heddle::test {

class ScratchFolder {
public:
  ScratchFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "heddle-test-XXXXXX";
    if (!mkdtemp(pattern.data()))
      throw Error("cannot make {}", pattern);
    path = pattern;
  }
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder() { remove_all(path); }

  std::filesystem::path write(const std::filesystem::path &name, std::string_view bytes) const {
    create_directories((path / name).parent_path());
    std::ofstream(path / name, std::ios::binary) << bytes;
    return path / name;
  }

  std::filesystem::path path;
};

inline std::string readFile(const std::filesystem::path &path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

template <class T>
std::string bytesOf(const std::vector<T> &values) {
  return {reinterpret_cast<const char *>(values.data()), values.size() * sizeof(T)};
}

/// A safetensors file, however wrong `header` is.
inline std::string withHeader(const std::string &header, const std::string &data) {
  return bytesOf<uint64_t>({header.size()}) + header + data;
}

struct TestTensor {
  std::vector<int64_t> shape;
  std::string bytes;
  std::string dtype = "F32";
};
using TestTensors = std::map<std::string, TestTensor>;

inline std::string safetensors(const TestTensors &tensors) {
  nlohmann::json header = {{"__metadata__", {{"format", "pt"}}}};
  std::string data;
  for (const auto &[name, tensor] : tensors) {
    header[name] = {{"dtype", tensor.dtype},
                    {"shape", tensor.shape},
                    {"data_offsets", {data.size(), data.size() + tensor.bytes.size()}}};
    data += tensor.bytes;
  }
  return withHeader(header.dump(), data);
}

} // namespace heddle::test
