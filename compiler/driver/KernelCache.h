#pragma once

#include "compiler/schedules/KernelForms.h"

#include <optional>
#include <set>

namespace heddle {

/// Keeps the machine code of kernels in the folder that HEDDLE_KERNEL_CACHE names. That code does
/// not depend on weights, so it serves any later model that has a layer of the same shape.
class KernelCache {
public:
  /// Nothing unless that variable is set. `settings` is all that the code depends on besides its
  /// form and heddle itself. Throws Error.
  static std::optional<KernelCache> open(std::string_view settings);

  /// Gives `form` a symbol that stands for its code.
  void name(KernelForm &form);

  // Several threads may call these at once, for forms that have been named.
  /// Copies the code of `form` to `object`, and returns whether there was any.
  [[nodiscard]] bool fetch(const KernelForm &form, const std::filesystem::path &object) const;
  void store(const KernelForm &form, const std::filesystem::path &object) const;

private:
  std::filesystem::path folder;
  std::string context;
  std::set<std::string> symbols;
};

} // namespace heddle
