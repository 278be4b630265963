#include "compiler/link/Library.h"

#include "compiler/link/Install.h"
#include "compiler/link/Link.h"
#include "runtime/support/Error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ObjCopy/ConfigManager.h>
#include <llvm/ObjCopy/ObjCopy.h>
#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Support/MemoryBuffer.h>

namespace fs = std::filesystem;

namespace heddle {
namespace {

/// The function that returns the model, which runtime/api/library/Entry.cpp defines.
constexpr const char *entry = "heddle_library_model";
/// These words mark each text file that goes with a library as one that heddle wrote.
constexpr const char *signature = "compiled by heddle";

/// The name without "lib", and without ".a", ".so" or ".so.1.2".
std::string stemOf(const fs::path &library) {
  llvm::StringRef name = library.native();
  name = name.substr(name.rfind('/') + 1);
  name.consume_front("lib");
  if (!name.consume_back(".a") && !name.consume_back(".so"))
    name = name.rsplit(".so.").first;
  return name.str();
}

std::string headerFor(const LibraryNames &names, const CompileOptions &options) {
  const fs::path path = options.resources / "Api.h";
  const auto api = llvm::MemoryBuffer::getFile(path.native());
  if (!api)
    throw Error("cannot read {}: {}", path.string(), api.getError().message());
  return fmt::format(R"(/* The model {stem}, {signature} {version}. This file is generated.
 *
 *   heddle_session *session;
 *   heddle_result *result;
 *   if (heddle_open({symbol}(), NULL, &session) ||
 *       heddle_translate(session, text, size, NULL, &result))
 *     ...
 *   puts(heddle_result_text(result));
 *   heddle_result_free(result);
 *   heddle_close(session);
 */

{api}
#ifdef __cplusplus
extern "C"
#endif
__attribute__((visibility("default"))) const heddle_model *{symbol}(void);
)",
                     fmt::arg("stem", names.stem), fmt::arg("symbol", names.symbol),
                     fmt::arg("signature", signature), fmt::arg("version", HEDDLE_VERSION),
                     fmt::arg("api", std::string_view((*api)->getBuffer())));
}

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
                     names.stem, signature, HEDDLE_VERSION, isUsual ? names.stem : ":" + file);
}

/// Writes a static library of the relocatable `object`, whose only global definition is `entry`,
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
      objcopy::NameOrPattern::create(entry, objcopy::MatchStyle::Literal, nullptr)));
  edits.Common.SymbolsToRename[entry] = exported;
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

} // namespace

LibraryNames::LibraryNames(const fs::path &library)
    : stem(stemOf(library)), symbol(stem + "_model"), header(library.parent_path() / (stem + ".h")),
      pkgConfig(library.parent_path() / (stem + ".pc")) {
  std::ranges::replace_if(symbol, [](char c) { return c == '-' || c == '.'; }, '_');
  if (!llvm::isAlpha(symbol.front()) ||
      !llvm::all_of(symbol, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    throw Error("cannot name a C function after {}: use a letter and then letters, digits, '_', "
                "'-' or '.', as in libende.so",
                library.filename().string());
  if (symbol == "heddle_model")
    throw Error("cannot name a C function after {}: heddle_model is a type; choose another name",
                library.filename().string());
}

void checkLibraryOutput(const fs::path &output) {
  const LibraryNames names(output);
  // A file of the user's may well mention heddle, so each is known by how it begins.
  const std::string header = fmt::format("/* The model {}, {} ", names.stem, signature);
  const std::string pkgConfig = pkgConfigFor(names, output);
  for (const auto &[path, opening] :
       {std::pair(names.header, header),
        std::pair(names.pkgConfig, pkgConfig.substr(0, pkgConfig.find("\nVersion: ")))}) {
    std::error_code unreadable;
    if (!fs::exists(fs::symlink_status(path, unreadable)))
      continue;
    if (fs::is_regular_file(path, unreadable))
      if (const auto earlier = llvm::MemoryBuffer::getFile(path.native());
          earlier && (*earlier)->getBuffer().starts_with(opening))
        continue;
    throw Error("{} would be replaced, but heddle did not write it; move it or choose another -o",
                path.string());
  }
}

void writeLibrary(const std::vector<fs::path> &objects, const CompileOptions &options,
                  const Scratch &scratch, const WeightSource &weights, const fs::path &output) {
  const LibraryNames names(output);
  const fs::path library = scratch.file("library");
  if (options.artifact == Artifact::Library) {
    const fs::path exports = scratch.file("exports.map");
    writeFile(exports, fmt::format("{{ global: {}; local: *; }};", names.symbol));
    link(objects, options, scratch, library,
         {fmt::format("--defsym={}={}", names.symbol, entry),
          "--version-script=" + exports.string(), "--soname=" + output.filename().string()});
  } else {
    const fs::path merged = scratch.file("merged.o");
    link(objects, options, scratch, merged, {fmt::format("--undefined={}", entry)});
    writeSealedArchive(merged, names.symbol, library);
  }
  const std::string header = headerFor(names, options);

  // The large file first: it is the one that may not fit.
  installWithWeights(library, isaNamed(options.isas.front()).architecture, weights, output);
  install(header, names.header);
  install(pkgConfigFor(names, output), names.pkgConfig);
}

} // namespace heddle
