#include "tests/fuzz/TextProperties.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer looks for this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  heddle::properties::checkText({reinterpret_cast<const char *>(data), size});
  return 0;
}
