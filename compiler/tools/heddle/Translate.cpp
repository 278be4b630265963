#include "compiler/Isa.h"
#include "compiler/tools/heddle/Cache.h"
#include "runtime/core/Error.h"

namespace heddle {

void translate(const BuildFlags &flags, std::vector<std::string> arguments, Reporter &reporter) {
  if (isaNamed(isasFor(flags.target, flags.device).front()).architecture != Architecture::X86)
    throw Error("--target {} is for another machine; use heddle build", flags.target);
  Build job(flags, reporter);
  become(compileIntoCache(job, reporter), std::move(arguments), reporter);
}

} // namespace heddle
