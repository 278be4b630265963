// What the engine can run, which the module's script has found out.
#include "runtime/exec/Isa.h"

/// 1 if this engine takes the relaxed dot product's second operand as unsigned, -1 if as signed,
/// and 0 if the script has erased the kernels that have it.
__attribute__((import_module("heddle"), import_name("relaxed_dot_sign"))) int relaxedDotSign();

namespace heddle::runtime {

bool cpuSupports(std::string_view isa) {
  return isa == "simd128" || (isa == "relaxedudot" && relaxedDotSign() > 0) ||
         (isa == "relaxedsdot" && relaxedDotSign() < 0);
}

} // namespace heddle::runtime
