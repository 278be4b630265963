#include "compiler/check/harness/LoadedProgram.h"

#include "runtime/exec/Isa.h"
#include "runtime/exec/OpenDevice.h"
#include "runtime/support/SharedLibrary.h"

namespace heddle {

LoadedProgram::LoadedProgram(const std::filesystem::path &path)
    : loaded(std::static_pointer_cast<const heddle_program>(
          runtime::loadSymbol(path, "heddle_compiled_program"))) {}

runtime::Model LoadedProgram::open(std::string_view isa, int threads) {
  const heddle_variant &variant = runtime::chooseVariant(*loaded, isa);
  return {*loaded, variant, *devices.emplace_back(runtime::openDevice(*loaded, variant, threads))};
}

} // namespace heddle
