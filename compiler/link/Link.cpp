#include "compiler/link/Link.h"

#include "compiler/link/Payload.h"
#include "compiler/target/Isa.h"
#include "runtime/support/Error.h"
#include "runtime/support/MappedFile.h"

#include <llvm/Support/Program.h>

#include <csignal>
#include <cstring>

namespace fs = std::filesystem;

namespace heddle {

fs::path librariesFor(const CompileOptions &options) {
  if (options.mpi && !fs::exists(options.resources / "mpi-group.o"))
    throw Error("this heddle was built without MPI; to add it, run this in heddle's sources: "
                "scripts/setup mpi && scripts/build");
  if (isaNamed(options.isas.front()).architecture == Architecture::X86)
    return options.resources;
  fs::path folder = options.resources / "aarch64-linux";
  if (!fs::is_directory(folder))
    throw Error("the runtime for aarch64-linux is not in {}; to build it, run this in heddle's "
                "sources: scripts/setup aarch64 && scripts/build --aarch64",
                folder.string());
  return folder;
}

static std::vector<std::string> commandFor(const std::vector<fs::path> &objects,
                                           const CompileOptions &options, const fs::path &output) {
  std::vector<std::string> command;
  const auto flags = [&](std::initializer_list<std::string> all) {
    command.insert(command.end(), all);
  };
  const auto file = [&](const fs::path &path) {
    if (!fs::exists(path))
      throw Error("{} is missing: heddle is not completely built or installed", path.string());
    command.push_back(path);
  };
  const auto resources = [&](std::initializer_list<const char *> names) {
    for (const char *name : names)
      file(librariesFor(options) / name);
  };

  const Isa &isa = isaNamed(options.isas.front());
  file(options.resources / "ld.lld");
  if (isa.architecture == Architecture::AArch64)
    flags({"--fix-cortex-a53-843419"});
  const auto runtime = [&] {
    resources({"halide-hooks.o", "libheddle_runtime.a", "libsentencepiece.a", "libcmark-gfm.a",
               "libcmark-gfm-extensions.a", "libexpat.a", "libgumbo.a", "libminizip.a",
               "libpcre2-32.a", "libutf8proc.a", "libz.a", "libzstd.a", "libstdc++.a", "libgcc.a"});
  };
  if (isLibrary(options.artifact)) {
    const bool isShared = options.artifact == Artifact::Library;
    flags({"-o", output});
    if (isShared) {
      flags({"-shared", "--no-undefined", "--gc-sections", "--eh-frame-hdr", "--discard-all",
             "-znoexecstack", "-znow"});
      // The archive replaces some of libc's functions, and does so only if it is linked whole.
      flags({"--whole-archive"});
      resources({"crti.o", "crtbeginS.o", "libheddle_library.a"});
      flags({"--no-whole-archive"});
    } else {
      // Section groups are resolved now. Otherwise the application's linker would merge them with
      // its own, which may come from another version of the C++ library.
      flags({"--relocatable", "--force-group-allocation"});
      resources({"libheddle_library.a"});
    }
    command.insert(command.end(), objects.begin(), objects.end());
    resources({"libheddle_api.a"});
    runtime();
    if (isShared)
      resources(
          {"libgcc_eh.a", "libm.so.6", "libc.so.6", "libc_nonshared.a",
           isa.architecture == Architecture::X86 ? "ld-linux-x86-64.so.2" : "ld-linux-aarch64.so.1",
           "crtendS.o", "crtn.o"});
    return command;
  }

  flags({"-o", output, "--gc-sections", "--eh-frame-hdr", "-z", "noexecstack"});
  if (isBareProgram(options.artifact)) {
    flags({"-shared", "-Bsymbolic"});
    command.insert(command.end(), objects.begin(), objects.end());
    resources({"halide-hooks.o"});
    return command;
  }

  // A GPU's driver is a shared library, and crashes in a static program that loads it. So do
  // the transports of MPI.
  const bool isStatic = !isa.isGpu() && !options.mpi;
  flags({"--discard-all", isStatic ? "-static" : "--dynamic-linker=/lib64/ld-linux-x86-64.so.2"});
  resources({"crt1.o", "crti.o", "crtbeginT.o"});
  command.insert(command.end(), objects.begin(), objects.end());
  if (options.mpi)
    resources({"mpi-group.o", "libmpi.so"});
  resources(
      {options.artifact == Artifact::Trainer ? "libheddle_trainer.a" : "libheddle_translator.a"});
  runtime();
  resources({"libgcc_eh.a"});
  if (isStatic)
    resources({"libm.a", "libc.a"});
  else
    resources({"libm.so.6", "libc.so.6", "libc_nonshared.a", "ld-linux-x86-64.so.2"});
  resources({"crtend.o", "crtn.o"});
  return command;
}

void link(const std::vector<fs::path> &objects, const CompileOptions &options,
          const Scratch &scratch, const fs::path &output,
          const std::vector<std::string> &extraFlags) {
  std::vector<std::string> command = commandFor(objects, options, output);
  llvm::append_range(command, extraFlags);
  // A static library is laid out only when its user links it.
  if (options.artifact != Artifact::StaticLibrary) {
    const fs::path script = scratch.file("weights.ld");
    writeFile(script, weightsLinkerScript(isaNamed(options.isas.front()).architecture));
    command.push_back("--script=" + script.string());
  }
  // A full disk is the likeliest cause of a failure, so the linker's messages must not need one.
  const MemoryFile log;
  const std::string logPath = log.path();
  std::string failure;
  const int status =
      llvm::sys::ExecuteAndWait(command.front(), llvm::to_vector_of<llvm::StringRef>(command),
                                std::nullopt, {{"", logPath, logPath}}, 0, 0, &failure);
  if (status == 0)
    return;
  // lld writes its output through a mapping, so a full disk reaches it as a bus error.
  if (failure.starts_with(strsignal(SIGBUS)))
    throw Error("linking {} failed: {}; TMPDIR chooses another place", output.string(),
                std::strerror(ENOSPC));
  // After a crash, the cause is followed by a stack trace that is of no use to the user.
  const MappedFile messages(logPath);
  const llvm::StringRef cause =
      llvm::StringRef(messages.bytes()).split("PLEASE submit a bug report").first.trim();
  if (!cause.empty())
    failure = cause;
  else if (failure.empty())
    failure = fmt::format("lld ended with status {}", status);
  throw Error("linking {} failed: {}", output.string(), failure);
}

} // namespace heddle
