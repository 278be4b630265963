#include "frontend/load/Unsupported.h"

#include "runtime/support/Error.h"

#include <llvm/ADT/StringRef.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>

namespace heddle {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr const char *useTheOriginal =
    "name the original checkpoint, which heddle quantises itself (--precision int8 or int4)";

void refuseUnsupported(const json &config, const std::string &name) {
  // The second key is that of MLX.
  for (const char *key : {"quantization_config", "quantization"})
    if (config.value(key, json()).is_object())
      throw Error("{} is quantised already, as its config.json has a {}; {}", name, key,
                  useTheOriginal);

  for (const char *key : {"num_experts", "num_local_experts", "n_routed_experts"}) {
    // Hunyuan may give a count for each layer.
    const json counts = config.value(key, json());
    if (std::ranges::any_of(counts,
                            [](const json &count) { return count.is_number() && count > 1; }))
      throw Error(
          "{} is a mixture of experts ({} is {:.40}), and heddle compiles only dense models", name,
          key, counts.dump());
  }
  if (const auto nested = config.find("text_config"); nested != config.end() && nested->is_object())
    refuseUnsupported(*nested, name);
}

void refuseGguf(const std::string &model) {
  const auto isGguf = [](const fs::path &path) {
    return llvm::StringRef(path.native()).ends_with_insensitive("gguf");
  };
  std::error_code ignored;
  const fs::path path = model;
  if (exists(path / "config.json", ignored))
    return;
  // On the Hub, such repositories are called NAME-GGUF.
  if (is_directory(path, ignored)
          ? std::ranges::any_of(fs::directory_iterator(path, ignored), isGguf)
          : isGguf(path))
    throw Error("{} is in llama.cpp's GGUF format, which heddle does not read; {}", model,
                useTheOriginal);
}

} // namespace heddle
