// Links Portable Executables, which are Windows's programs and DLLs, as MinGW does. The weights are
// a section that takes no room in the linked file, as .bss does, until `installPe` gives it some.
#include "compiler/link/Pe.h"

#include "compiler/link/Install.h"
#include "compiler/link/Library.h"
#include "runtime/Program.h"
#include "runtime/support/DiskSpace.h"
#include "runtime/support/Error.h"
#include "runtime/support/MappedFile.h"

#include <llvm/Object/COFF.h>

namespace fs = std::filesystem;

namespace heddle {
namespace {

/// A section's name has at most eight bytes.
constexpr llvm::StringLiteral peWeightsSection = ".weights";

std::string openPeSection(std::string_view section, std::string_view flags,
                          std::string_view symbol) {
  return fmt::format(".section {1},\"{2}\"\n.balign {3}\n.globl {0}\n{0}:\n", symbol, section,
                     flags, int{HEDDLE_BUFFER_ALIGNMENT});
}

/// The part of a file that a section takes.
struct PeGap {
  uint32_t offset = 0, size = 0;
};

/// Rewrites the headers in `bytes` to say that the weights lie in the file, between the sections
/// that are their neighbours in memory. Tools that sign a program expect that order.
PeGap makeRoomForWeights(std::string &bytes) {
  namespace object = llvm::object;
  const auto file =
      llvm::cantFail(object::COFFObjectFile::create(llvm::MemoryBufferRef(bytes, "")));
  // The headers lie in `bytes`, and are const only because LLVM's class is a reader.
  auto &header = const_cast<object::pe32plus_header &>(*file->getPE32PlusHeader());
  constexpr uint32_t largestImage = 0x77000000;
  if (header.SizeOfImage > largestImage)
    throw Error("the model takes {}, which is more than Windows loads; use a lower --precision",
                runtime::inBytes(header.SizeOfImage));

  PeGap gap;
  for (const object::SectionRef &each : file->sections()) {
    auto &section = const_cast<object::coff_section &>(*file->getCOFFSection(each));
    if (llvm::cantFail(each.getName()) == peWeightsSection && section.SizeOfRawData == 0) {
      gap.size = llvm::alignTo(section.VirtualSize, header.FileAlignment);
      section.PointerToRawData = gap.offset;
      section.SizeOfRawData = gap.size;
      section.Characteristics =
          llvm::COFF::IMAGE_SCN_CNT_INITIALIZED_DATA | llvm::COFF::IMAGE_SCN_MEM_READ;
    } else if (section.SizeOfRawData > 0 && gap.size == 0) {
      gap.offset = section.PointerToRawData + section.SizeOfRawData;
    } else if (section.SizeOfRawData > 0) {
      section.PointerToRawData += gap.size;
    }
  }
  if (gap.size == 0)
    throw Error("internal error: the linker has left no empty section for the weights");
  header.SizeOfInitializedData += gap.size;
  return gap;
}

void installPe(const fs::path &linked, const LinkJob &job) {
  std::string bytes(MappedFile(linked).bytes());
  const PeGap gap = makeRoomForWeights(bytes);
  const PendingFile file(job.output, std::ssize(bytes) + gap.size, /*isExecutable=*/true);
  file.write(0, std::string_view(bytes).substr(0, gap.offset));
  file.write(gap.offset + gap.size, std::string_view(bytes).substr(gap.offset));
  job.weights(
      [&](int64_t offset, std::string_view part) { file.write(gap.offset + offset, part); });
  file.commit();
}

/// Both MinGW's linkers and Microsoft's find it by this name, and read its format.
fs::path importLibraryOf(const LibraryNames &names) {
  return fs::path(names.header).replace_extension(".lib");
}

class PeLinker : public Linker {
public:
  [[nodiscard]] std::string defineData(std::string_view symbol, std::string_view directive,
                                       int64_t /*size*/) const override {
    return fmt::format("{}{}\n", openPeSection(".rdata", "dr", symbol), directive);
  }

  [[nodiscard]] std::string reserveWeights(std::string_view symbol, int64_t size) const override {
    // The linker would drop an empty section.
    return fmt::format("{}.zero {}\n", openPeSection(peWeightsSection, "b", symbol),
                       std::max<int64_t>(size, 1));
  }

  [[nodiscard]] fs::path nameOutput(const fs::path &output, Artifact artifact) const override {
    const char *extension = isLibrary(artifact) ? ".dll" : ".exe";
    if (!output.has_filename() ||
        llvm::StringRef(output.extension().native()).equals_insensitive(extension))
      return output;
    return fs::path(output) += extension;
  }

  void checkLibraryOutput(const fs::path &output) const override {
    const LibraryNames names(output);
    checkHeaderReplaceable(names);
    checkReplaceable(importLibraryOf(names), [&](llvm::StringRef earlier) {
      return earlier.contains("__IMPORT_DESCRIPTOR_") && earlier.contains("__imp_" + names.symbol);
    });
  }

  [[nodiscard]] std::string describeLibrary(const fs::path &output) const override {
    const LibraryNames names(output);
    return fmt::format("wrote {}, which declares {}(), and the import library {}",
                       names.header.string(), names.symbol, importLibraryOf(names).string());
  }

  void link(const LinkJob &job) const override {
    if (job.options.artifact == Artifact::Translator)
      linkTranslator(job);
    else if (isBareProgram(job.options.artifact))
      linkBareProgram(job);
    else
      linkLibrary(job);
  }

private:
  static LinkCommand begin(const LinkJob &job, const char *startup) {
    LinkCommand command(job.options, "gnu");
    // With sections on pages in the file, as they are in memory, Wine too maps them and copies
    // none.
    command.addFlags({"-m", "i386pep", "--gc-sections", "--strip-all", "--no-insert-timestamp",
                      "--disable-auto-import", "--file-alignment=4096"});
    command.addResources({startup, "crtbegin.o"});
    command.addObjects(job.objects);
    return command;
  }

  /// Begins a DLL whose only symbol is `exported`, as a module-definition file spells it.
  static LinkCommand beginDll(const LinkJob &job, std::string_view exported) {
    const fs::path definition = job.scratch.file("exports.def");
    writeFile(definition, fmt::format("EXPORTS\n{}\n", exported));
    LinkCommand command = begin(job, "dllcrt2.o");
    command.addFlags({"--shared", "--entry=DllMainCRTStartup", definition});
    return command;
  }

  static void finish(LinkCommand &command, const LinkJob &job) {
    // A DLL and its import library both record the name that it is linked by.
    const Scratch folder;
    const fs::path linked = folder.path() / job.output.filename();
    command.addResources({"libstdc++.a", "libwinpthread.a", "libmingw32.a", "libgcc.a",
                          "libgcc_eh.a", "libmoldname.a", "libmingwex.a", "libmsvcrt.a",
                          "libadvapi32.a", "libkernel32.a", "crtend.o"});
    command.addFlags({"-o", linked});
    command.run(linked);
    installPe(linked, job);
  }

  static void linkTranslator(const LinkJob &job) {
    LinkCommand command = begin(job, "crt2.o");
    // The main thread gets the stack that it has on Linux.
    command.addFlags({"--subsystem=console", "--stack=8388608"});
    command.addResources({"libheddle_translator.a"});
    command.addRuntime();
    finish(command, job);
  }

  static void linkBareProgram(const LinkJob &job) {
    LinkCommand command = beginDll(job, "heddle_compiled_program DATA");
    command.addResources({"halide-hooks.o"});
    finish(command, job);
  }

  static void linkLibrary(const LinkJob &job) {
    const LibraryNames names(job.output);
    const fs::path imports = job.scratch.file("imports.lib");
    LinkCommand command = beginDll(job, fmt::format("{} = {}", names.symbol, libraryEntry));
    // The archive replaces `operator new`, and does so only if it is linked whole.
    command.addFlags({"--out-implib=" + imports.string(), "--whole-archive"});
    command.addResources({"libheddle_library.a"});
    command.addFlags({"--no-whole-archive"});
    command.addResources({"libheddle_api.a"});
    command.addRuntime();
    const std::string header = headerFor(names, job.options);
    // The large file first: it is the one that may not fit.
    finish(command, job);
    install(header, names.header);
    install(MappedFile(imports).bytes(), importLibraryOf(names));
  }
};

} // namespace

std::unique_ptr<Linker> peLinker() { return std::make_unique<PeLinker>(); }

} // namespace heddle
