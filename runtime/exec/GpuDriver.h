// What the devices for GPUs share: loading a driver, and taking launches from generated code.
#pragma once

#include "runtime/Program.h"
#include <functional>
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

using Launcher = std::function<void(const heddle_launch &)>;

/// Calls a GPU program's function, and gives `launcher` each of its launches that is not empty.
/// What `launcher` throws is carried round the generated code, which cannot be unwound.
void forEachLaunch(heddle_function function, const heddle_call &call, const Launcher &launcher);

/// The kernel and its sizes, for a message.
std::string describe(const heddle_launch &launch);

} // namespace heddle::runtime
