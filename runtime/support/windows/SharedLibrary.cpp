#include "runtime/support/SharedLibrary.h"

#include "runtime/support/Error.h"
#include "runtime/support/windows/Win32.h"

namespace heddle::runtime {

std::shared_ptr<const void> loadSymbol(const std::filesystem::path &path, const char *name) {
  HMODULE module = LoadLibraryW(win32::systemPath(path).c_str());
  if (const DWORD error = GetLastError(); module == nullptr)
    throw Error("cannot load {}: {}", path.string(), win32::describe(error));
  const std::shared_ptr<void> library(module, FreeLibrary);
  const FARPROC address = GetProcAddress(module, name);
  if (address == nullptr)
    throw Error("{} has no {}", path.string(), name);
  return {library, reinterpret_cast<const void *>(address)};
}

} // namespace heddle::runtime
