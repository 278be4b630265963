#include "compiler/check/harness/LoadedProgram.h"

#include "runtime/exec/Isa.h"
#include "runtime/exec/OpenDevice.h"
#include "runtime/support/Error.h"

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
