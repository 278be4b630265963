#include "compiler/link/Link.h"

#include "compiler/link/Elf.h"
#include "compiler/link/Pe.h"
#include "compiler/link/WasmModule.h"
#include "runtime/support/Error.h"
#include "runtime/support/MappedFile.h"

#include <llvm/Support/Program.h>

#include <csignal>
#include <cstring>

namespace fs = std::filesystem;

namespace heddle {

std::unique_ptr<Linker> linkerFor(const Platform &platform) {
  switch (platform.format) {
  case ObjectFormat::Pe:
    return peLinker();
  case ObjectFormat::Elf:
    return elfLinker(platform.architecture);
  case ObjectFormat::Wasm:
    return wasmLinker();
  }
  llvm_unreachable("every object format has a linker");
}

fs::path librariesFor(const CompileOptions &options) {
  if (options.mpi && !fs::exists(options.resources / "mpi-group.o"))
    throw Error("this heddle was built without MPI; to add it, run this in heddle's sources: "
                "scripts/setup mpi && scripts/build");
  const Platform &platform = platformOf(options);
  if (platform.isHost())
    return options.resources;
  fs::path folder = options.resources / platform.name;
  if (!fs::is_directory(folder))
    throw Error("the runtime for {0} is not in {1}; to build it, run this in heddle's sources: "
                "scripts/setup {2} && scripts/build --{2}",
                platform.name, folder.string(), platform.setupName);
  return folder;
}

LinkCommand::LinkCommand(const CompileOptions &options, std::string flavor)
    : libraries(librariesFor(options)) {
  addInstalledFile(options.resources / "ld.lld");
  addFlags({"-flavor", std::move(flavor)});
}

void LinkCommand::addFlags(std::initializer_list<std::string> flags) {
  words.insert(words.end(), flags);
}

void LinkCommand::addObjects(const std::vector<fs::path> &objects) {
  words.insert(words.end(), objects.begin(), objects.end());
}

void LinkCommand::addResources(std::initializer_list<const char *> names) {
  for (const char *name : names)
    addInstalledFile(libraries / name);
}

void LinkCommand::addRuntime() {
  addResources({"halide-hooks.o", "libheddle_runtime.a", "libsentencepiece.a", "libcmark-gfm.a",
                "libcmark-gfm-extensions.a", "libexpat.a", "libgumbo.a", "libminizip.a",
                "libpcre2-32.a", "libutf8proc.a", "libz.a", "libzstd.a"});
}

void LinkCommand::addInstalledFile(const fs::path &path) {
  if (!fs::exists(path))
    throw Error("{} is missing: heddle is not completely built or installed", path.string());
  words.push_back(path);
}

void LinkCommand::run(const fs::path &output) const {
  // A full disk is the likeliest cause of a failure, so the linker's messages must not need one.
  const MemoryFile log;
  const std::string logPath = log.path();
  std::string failure;
  const int status =
      llvm::sys::ExecuteAndWait(words.front(), llvm::to_vector_of<llvm::StringRef>(words),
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
