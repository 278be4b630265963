#pragma once

#include "runtime/support/Safetensors.h"

#include <list>

namespace heddle {

/// The dictionary of tensors that `torch.save` wrote, in the zip layout or the older one. Nothing
/// in it is executed.
class TorchFile {
public:
  /// `bytes` must last as long as the tensors do. Throws Error if they are malformed, or hold
  /// anything but tensors.
  explicit TorchFile(std::string_view bytes);
  TorchFile(const TorchFile &) = delete;
  TorchFile &operator=(const TorchFile &) = delete;

  const StoredTensors &tensors() const { return byName; }

private:
  StoredTensors byName;
  /// Row-major copies of the tensors that are stored in another order.
  std::list<std::string> copies;
};

} // namespace heddle
