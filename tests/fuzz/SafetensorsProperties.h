#pragma once

#include "runtime/support/Error.h"
#include "runtime/support/FileDescriptor.h"
#include "runtime/support/Safetensors.h"
#include "tests/fuzz/Require.h"

#include <sys/mman.h>

#include <cstring>
#include <optional>

namespace heddle::properties {

/// Any bytes are either refused with an Error, or are tensors that account for all of the data.
/// Returns the file in the second case.
inline std::optional<Safetensors> checkSafetensors(std::string_view bytes) {
  const FileDescriptor memory(memfd_create("tensors", MFD_CLOEXEC));
  require(write(memory.get(), bytes.data(), bytes.size()) == std::ssize(bytes),
          "the input is stored");
  std::optional<Safetensors> file;
  try {
    file.emplace(fmt::format("/proc/self/fd/{}", memory.get()));
  } catch (const Error &) {
    return std::nullopt;
  }

  std::uint64_t headerSize = 0;
  std::memcpy(&headerSize, bytes.data(), sizeof headerSize);
  const std::string_view data = bytes.substr(sizeof headerSize + headerSize);
  std::size_t total = 0;
  for (const auto &[name, tensor] : file->tensors()) {
    total += tensor.bytes.size();
    require(data.find(tensor.bytes) != std::string_view::npos, "a tensor's bytes are the file's");
    std::size_t elements = 1;
    for (const std::int64_t extent : tensor.shape)
      elements *= extent;
    require(!tensor.isFloat() || tensor.toFloats().size() == elements, "a tensor fills its shape");
  }
  require(total == data.size(), "the tensors fill the data");
  return file;
}

} // namespace heddle::properties
