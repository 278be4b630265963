#include "compiler/check/LoadedProgram.h"

#include "runtime/core/Error.h"
#include "runtime/core/Isa.h"
#include "runtime/devices/OpenDevice.h"

#include <dlfcn.h>

namespace heddle {

LoadedProgram::LoadedProgram(const std::filesystem::path &path) {
  void *handle = dlopen(absolute(path).c_str(), RTLD_NOW);
  if (handle == nullptr)
    throw Error("{}", dlerror());
  library.reset(handle, dlclose);
  loaded = static_cast<const heddle_program *>(dlsym(handle, "heddle_compiled_program"));
}

runtime::Model LoadedProgram::open(std::string_view isa, int threads) {
  const heddle_variant &variant = runtime::chooseVariant(*loaded, isa);
  return {*loaded, variant, *devices.emplace_back(runtime::openDevice(*loaded, variant, threads))};
}

} // namespace heddle
