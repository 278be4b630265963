#include "frontend/checkpoint/TorchFile.h"
#include "runtime/support/Error.h"
#include "tests/fuzz/Require.h"

#include <optional>

/// Any bytes are either refused with an Error, or are tensors that can be read to their ends.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer looks for this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  std::optional<heddle::TorchFile> file;
  try {
    file.emplace(std::string_view(reinterpret_cast<const char *>(data), size));
  } catch (const heddle::Error &) {
    return 0;
  }
  for (const auto &[name, tensor] : file->tensors()) {
    std::size_t elements = 1;
    for (const std::int64_t extent : tensor.shape)
      elements *= extent;
    heddle::properties::require(!tensor.isFloat() || tensor.toFloats().size() == elements,
                                "a tensor fills its shape");
  }
  return 0;
}
