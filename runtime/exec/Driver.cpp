#include "runtime/exec/Driver.h"

#include "runtime/support/Error.h"

#include <dlfcn.h>

namespace heddle::runtime {

Driver::Driver(const char *api, const char *library, const char *advice)
    : api(api), handle(dlopen(library, RTLD_NOW | RTLD_LOCAL)) {
  if (handle == nullptr)
    throw Error("no {} driver ({}); {}, or build the model with --device cpu", api, dlerror(),
                advice);
}

Driver::Symbol Driver::find(const char *name) const {
  void *address = dlsym(handle, name);
  if (address == nullptr)
    throw Error("the {} driver is too old: it has no {}", api, name);
  return {address};
}

} // namespace heddle::runtime
