#include "compiler/link/Elf.h"

#include "compiler/link/ElfWeights.h"
#include "compiler/link/Install.h"
#include "compiler/link/Library.h"
#include "runtime/support/Error.h"

#include <llvm/ObjCopy/ConfigManager.h>
#include <llvm/ObjCopy/ObjCopy.h>
#include <llvm/Object/ArchiveWriter.h>

namespace fs = std::filesystem;

namespace heddle {
namespace {

/// The text is the same for libx.so and libx.a, so that both can be in one folder.
std::string pkgConfigFor(const LibraryNames &names, const fs::path &library) {
  const std::string file = library.filename(), usual = "lib" + names.stem;
  const bool isUsual = file == usual + ".so" || file == usual + ".a";
  return fmt::format("libdir=${{pcfiledir}}\n"
                     "includedir=${{pcfiledir}}\n\n"
                     "Name: {}\n"
                     "Description: A model {}\n"
                     "Version: {}\n"
                     "Cflags: -I${{includedir}}\n"
                     "Libs: -L${{libdir}} -l{} -lm\n",
                     names.stem, librarySignature, HEDDLE_VERSION,
                     isUsual ? names.stem : ":" + file);
}

/// Writes a static library of the relocatable `object`, whose only global definition is the entry,
/// renamed to `exported`. So it clashes with nothing else in a program, though it holds the same
/// runtime as other models and a C++ library of its own.
void writeSealedArchive(const fs::path &object, std::string_view exported,
                        const fs::path &archive) {
  namespace objcopy = llvm::objcopy;
  const auto check = [&](llvm::Error error) {
    if (error)
      throw Error("cannot write {}: {}", archive.string(), toString(std::move(error)));
  };

  objcopy::ConfigManager edits;
  check(edits.Common.SymbolsToKeepGlobal.addMatcher(
      objcopy::NameOrPattern::create(libraryEntry, objcopy::MatchStyle::Literal, nullptr)));
  edits.Common.SymbolsToRename[libraryEntry] = exported;
  // With this priority its constructors run before the application's, as a shared library's do.
  edits.Common.SectionsToRename[".init_array"] = {".init_array", ".init_array.00101", std::nullopt};

  auto input = llvm::object::createBinary(object.native());
  check(input.takeError());
  llvm::SmallString<0> sealed;
  llvm::raw_svector_ostream stream(sealed);
  check(executeObjcopyOnBinary(edits, *input->getBinary(), stream));

  const std::string name = fmt::format("{}.o", exported);
  const llvm::NewArchiveMember member(llvm::MemoryBufferRef(sealed, name));
  check(writeArchive(archive.native(), member, llvm::SymtabWritingMode::NormalSymtab,
                     llvm::object::Archive::K_GNU, /*Deterministic=*/true, /*Thin=*/false));
}

class ElfLinker : public Linker {
public:
  explicit ElfLinker(Architecture architecture) : architecture(architecture) {}

  [[nodiscard]] std::string defineData(std::string_view symbol, std::string_view directive,
                                       int64_t /*size*/) const override {
    return fmt::format("{}{}\n", openElfSection(symbol, "progbits", architecture), directive);
  }

  [[nodiscard]] std::string reserveWeights(std::string_view symbol, int64_t size) const override {
    // An empty section would get no segment, and a member of an archive must have an even length.
    return fmt::format("{}.zero {}\n", openElfSection(symbol, "nobits", architecture),
                       llvm::alignTo(std::max<int64_t>(size, 1), 2));
  }

  void checkLibraryOutput(const fs::path &output) const override {
    const LibraryNames names(output);
    checkHeaderReplaceable(names);
    const std::string text = pkgConfigFor(names, output);
    checkReplaceable(names.pkgConfig, [&](std::string_view earlier) {
      return earlier.starts_with(text.substr(0, text.find("\nVersion: ")));
    });
  }

  [[nodiscard]] std::string describeLibrary(const fs::path &output) const override {
    const LibraryNames names(output);
    return fmt::format("wrote {}, which declares {}(), and {}", names.header.string(), names.symbol,
                       names.pkgConfig.string());
  }

  void link(const LinkJob &job) const override {
    const fs::path linked = job.scratch.file("linked");
    if (!isLibrary(job.options.artifact)) {
      if (isBareProgram(job.options.artifact))
        linkBareProgram(job, linked);
      else
        linkExecutable(job, linked);
      installWithWeights(linked, architecture, job.weights, job.output);
      return;
    }

    const LibraryNames names(job.output);
    if (job.options.artifact == Artifact::Library)
      linkSharedLibrary(job, names, linked);
    else
      linkStaticLibrary(job, names, linked);
    const std::string header = headerFor(names, job.options);
    // The large file first: it is the one that may not fit.
    installWithWeights(linked, architecture, job.weights, job.output);
    install(header, names.header);
    install(pkgConfigFor(names, job.output), names.pkgConfig);
  }

private:
  [[nodiscard]] LinkCommand commandFor(const LinkJob &job, const fs::path &linked) const {
    LinkCommand command(job.options, "gnu");
    command.addFlags({"-o", linked});
    if (architecture == Architecture::AArch64)
      command.addFlags({"--fix-cortex-a53-843419"});
    // A static library is laid out only when its user links it.
    if (job.options.artifact != Artifact::StaticLibrary) {
      const fs::path script = job.scratch.file("weights.ld");
      writeFile(script, weightsLinkerScript(architecture));
      command.addFlags(
          {"--gc-sections", "--eh-frame-hdr", "-znoexecstack", "--script=" + script.string()});
    }
    return command;
  }

  void addSharedLibc(LinkCommand &command) const {
    command.addResources(
        {"libm.so.6", "libc.so.6", "libc_nonshared.a",
         architecture == Architecture::X86 ? "ld-linux-x86-64.so.2" : "ld-linux-aarch64.so.1"});
  }

  void linkBareProgram(const LinkJob &job, const fs::path &linked) const {
    LinkCommand command = commandFor(job, linked);
    command.addFlags({"-shared", "-Bsymbolic"});
    command.addObjects(job.objects);
    command.addResources({"halide-hooks.o"});
    command.run(linked);
  }

  void linkExecutable(const LinkJob &job, const fs::path &linked) const {
    const CompileOptions &options = job.options;
    LinkCommand command = commandFor(job, linked);
    // A GPU's driver is a shared library, and crashes in a static program that loads it. So do
    // the transports of MPI.
    const bool isStatic = !isaNamed(options.isas.front()).isGpu() && !options.mpi;
    command.addFlags(
        {"--discard-all", isStatic ? "-static" : "--dynamic-linker=/lib64/ld-linux-x86-64.so.2"});
    command.addResources({"crt1.o", "crti.o", "crtbeginT.o"});
    command.addObjects(job.objects);
    if (options.mpi)
      command.addResources({"mpi-group.o", "libmpi.so"});
    command.addResources(
        {options.artifact == Artifact::Trainer ? "libheddle_trainer.a" : "libheddle_translator.a"});
    command.addRuntime();
    command.addResources({"libstdc++.a", "libgcc.a", "libgcc_eh.a"});
    if (isStatic)
      command.addResources({"libm.a", "libc.a"});
    else
      addSharedLibc(command);
    command.addResources({"crtend.o", "crtn.o"});
    command.run(linked);
  }

  void linkSharedLibrary(const LinkJob &job, const LibraryNames &names,
                         const fs::path &linked) const {
    const fs::path exports = job.scratch.file("exports.map");
    writeFile(exports, fmt::format("{{ global: {}; local: *; }};", names.symbol));
    LinkCommand command = commandFor(job, linked);
    command.addFlags({"-shared", "--no-undefined", "--discard-all", "-znow",
                      fmt::format("--defsym={}={}", names.symbol, libraryEntry),
                      "--version-script=" + exports.string(),
                      "--soname=" + job.output.filename().string()});
    // The archive replaces some of libc's functions, and does so only if it is linked whole.
    command.addFlags({"--whole-archive"});
    command.addResources({"crti.o", "crtbeginS.o", "libheddle_library.a"});
    command.addFlags({"--no-whole-archive"});
    command.addObjects(job.objects);
    command.addResources({"libheddle_api.a"});
    command.addRuntime();
    command.addResources({"libstdc++.a", "libgcc.a", "libgcc_eh.a"});
    addSharedLibc(command);
    command.addResources({"crtendS.o", "crtn.o"});
    command.run(linked);
  }

  void linkStaticLibrary(const LinkJob &job, const LibraryNames &names,
                         const fs::path &linked) const {
    const fs::path merged = job.scratch.file("merged.o");
    LinkCommand command = commandFor(job, merged);
    // Section groups are resolved now. Otherwise the application's linker would merge them with
    // its own, which may come from another version of the C++ library.
    command.addFlags(
        {"--relocatable", "--force-group-allocation", fmt::format("--undefined={}", libraryEntry)});
    command.addResources({"libheddle_library.a"});
    command.addObjects(job.objects);
    command.addResources({"libheddle_api.a"});
    command.addRuntime();
    command.addResources({"libstdc++.a", "libgcc.a"});
    command.run(merged);
    writeSealedArchive(merged, names.symbol, linked);
  }

  Architecture architecture;
};

} // namespace

std::unique_ptr<Linker> elfLinker(Architecture architecture) {
  return std::make_unique<ElfLinker>(architecture);
}

} // namespace heddle
