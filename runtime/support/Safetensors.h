// The safetensors container: a little-endian u64 N, N bytes of JSON, then the tensors' data.
#pragma once

#include "runtime/support/MappedFile.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

/// A tensor as its file holds it.
struct StoredTensor {
  /// The format's name for the element type: "F32", "BF16", "I64" and so on.
  std::string dtype;
  std::vector<int64_t> shape;
  /// Row-major and little-endian, at any alignment.
  std::string_view bytes;

  /// Whether the type is F32, F16 or BF16.
  bool isFloat() const;
  /// The values, exactly. Throws Error unless `isFloat()`.
  std::vector<float> toFloats() const;
};

using StoredTensors = std::map<std::string, StoredTensor>;
using Metadata = std::map<std::string, std::string>;

/// A safetensors file. Its tensors' bytes last as long as it or a copy of it does.
class Safetensors {
public:
  /// Throws Error unless the header is well formed and accounts for every byte exactly once.
  explicit Safetensors(const std::filesystem::path &path);

  const StoredTensors &tensors() const { return byName; }
  const Metadata &metadata() const { return notes; }

private:
  MappedFile file;
  StoredTensors byName;
  Metadata notes;
};

/// Writes a file atomically, with the tensors in order of name. Throws Error.
void writeSafetensors(const std::filesystem::path &path, const StoredTensors &tensors,
                      const Metadata &metadata);

} // namespace heddle
