#include "compiler/link/Library.h"

#include "compiler/link/Archive.h"
#include "compiler/link/Install.h"
#include "compiler/link/Link.h"
#include "runtime/support/Error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

namespace fs = std::filesystem;

namespace heddle {
namespace {

/// In runtime/api/library/Entry.cpp.
constexpr const char *entry = "heddle_library_model";
/// In each text file that goes with a library.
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

/// It says the same for libx.so and libx.a, which so can share a folder.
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
                  const Scratch &scratch, const fs::path &output) {
  const LibraryNames names(output);
  const fs::path library = scratch.file("library");
  if (options.artifact == Artifact::Library) {
    const fs::path exports = scratch.file("exports.map");
    writeFile(exports, fmt::format("{{ global: {}; local: *; }};", names.symbol));
    link(objects, options, library,
         {fmt::format("--defsym={}={}", names.symbol, entry),
          "--version-script=" + exports.string(), "--soname=" + output.filename().string()});
  } else {
    const fs::path merged = scratch.file("merged.o");
    link(objects, options, merged, {fmt::format("--undefined={}", entry)});
    writeSealedArchive(merged, entry, names.symbol, library);
  }
  writeFile(scratch.file("header"), headerFor(names, options));
  writeFile(scratch.file("pkg-config"), pkgConfigFor(names, output));

  // The large file first: it is the one that may not fit.
  install(library, output);
  install(scratch.file("header"), names.header);
  install(scratch.file("pkg-config"), names.pkgConfig);
}

} // namespace heddle
