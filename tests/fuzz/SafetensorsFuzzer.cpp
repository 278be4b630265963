#include "tests/fuzz/SafetensorsProperties.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer looks for this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char *>(data), size);
  heddle::properties::checkSafetensors(input);

  // Few mutations leave a header's length right, so the first line is also tried as the header.
  const std::uint64_t headerSize = std::min(input.find('\n'), size);
  std::string file(reinterpret_cast<const char *>(&headerSize), sizeof headerSize);
  heddle::properties::checkSafetensors(file.append(input));
  return 0;
}
