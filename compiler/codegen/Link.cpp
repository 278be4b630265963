#include "compiler/codegen/Link.h"

#include "compiler/Isa.h"
#include "runtime/core/Error.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

namespace fs = std::filesystem;

namespace heddle {

static std::vector<std::string> commandFor(const std::vector<fs::path> &objects,
                                           const CompileOptions &options, const fs::path &output) {
  std::vector<std::string> command;
  const auto flags = [&](std::initializer_list<std::string> all) {
    command.insert(command.end(), all);
  };
  const auto resources = [&](std::initializer_list<const char *> names) {
    for (const char *name : names) {
      if (!fs::exists(options.resources / name))
        throw Error("{} is missing: heddle is not completely built or installed",
                    (options.resources / name).string());
      command.push_back(options.resources / name);
    }
  };

  resources({"ld.lld"});
  flags({"-o", output, "--gc-sections", "--eh-frame-hdr", "-z", "noexecstack"});
  if (options.artifact == Artifact::Program) {
    flags({"-shared", "-Bsymbolic"});
    command.insert(command.end(), objects.begin(), objects.end());
    resources({"halide-hooks.o"});
    return command;
  }

  // A GPU's driver is a shared library, and crashes in a static program that loads it.
  const bool isStatic = isaNamed(options.isas.front()).processor == Processor::Cpu;
  flags({"--discard-all", isStatic ? "-static" : "--dynamic-linker=/lib64/ld-linux-x86-64.so.2"});
  resources({"crt1.o", "crti.o", "crtbeginT.o"});
  command.insert(command.end(), objects.begin(), objects.end());
  resources({"halide-hooks.o", "libheddle_translator.a", "libheddle_runtime.a",
             "libsentencepiece.a", "libstdc++.a", "libgcc.a", "libgcc_eh.a"});
  if (isStatic)
    resources({"libm.a", "libc.a"});
  else
    resources({"libm.so.6", "libc.so.6", "libc_nonshared.a", "ld-linux-x86-64.so.2"});
  resources({"crtend.o", "crtn.o"});
  return command;
}

void link(const std::vector<fs::path> &objects, const CompileOptions &options, const fs::path &log,
          const fs::path &output) {
  const std::vector<std::string> command = commandFor(objects, options, output);
  std::string failure;
  if (llvm::sys::ExecuteAndWait(command.front(), llvm::to_vector_of<llvm::StringRef>(command),
                                std::nullopt, {{"", log.native(), log.native()}}, 0, 0,
                                &failure) == 0)
    return;
  if (const auto messages = llvm::MemoryBuffer::getFile(log.native()))
    failure += (*messages)->getBuffer().trim();
  throw Error("linking failed: {}", failure);
}

} // namespace heddle
