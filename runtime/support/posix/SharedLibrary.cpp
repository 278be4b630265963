#include "runtime/support/SharedLibrary.h"

#include "runtime/support/Error.h"

#include <dlfcn.h>

namespace heddle::runtime {

std::shared_ptr<const void> loadSymbol(const std::filesystem::path &path, const char *name) {
  void *handle = dlopen(absolute(path).c_str(), RTLD_NOW);
  if (handle == nullptr)
    throw Error("{}", dlerror());
  const std::shared_ptr<void> library(handle, dlclose);
  const void *address = dlsym(handle, name);
  if (address == nullptr)
    throw Error("{}", dlerror());
  return {library, address};
}

} // namespace heddle::runtime
