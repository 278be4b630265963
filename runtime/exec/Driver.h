#pragma once

#include <string>

namespace heddle::runtime {

/// A GPU's driver, loaded at run time so that neither building nor running needs a toolkit. It is
/// never unloaded, as drivers leave threads behind.
class Driver {
public:
  /// Throws Error, with `advice` on what to install, if `library` does not load.
  Driver(const char *api, const char *library, const char *advice);

  /// Converts to a pointer to any function.
  struct Symbol {
    void *address;
    template <class Function>
    operator Function *() const {
      return reinterpret_cast<Function *>(address);
    }
  };

  /// Throws Error if the driver lacks it.
  [[nodiscard]] Symbol find(const char *name) const;

private:
  std::string api;
  void *handle;
};

} // namespace heddle::runtime
