#include "compiler/link/Library.h"

#include "runtime/support/Error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

namespace fs = std::filesystem;

namespace heddle {

/// The name without "lib", and without ".dll", ".a", ".so" or ".so.1.2".
static std::string stemOf(const fs::path &library) {
  llvm::StringRef name = library.native();
  name = name.substr(name.rfind('/') + 1);
  name.consume_front("lib");
  if (!name.consume_back_insensitive(".dll") && !name.consume_back(".a") &&
      !name.consume_back(".so"))
    name = name.rsplit(".so.").first;
  return name.str();
}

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
#ifdef __ELF__
__attribute__((visibility("default")))
#endif
const heddle_model *{symbol}(void);
)",
                     fmt::arg("stem", names.stem), fmt::arg("symbol", names.symbol),
                     fmt::arg("signature", librarySignature), fmt::arg("version", HEDDLE_VERSION),
                     fmt::arg("api", std::string_view((*api)->getBuffer())));
}

void checkReplaceable(const fs::path &path,
                      const std::function<bool(std::string_view bytes)> &isOurs) {
  std::error_code unreadable;
  if (!fs::exists(fs::symlink_status(path, unreadable)))
    return;
  if (fs::is_regular_file(path, unreadable))
    if (const auto earlier = llvm::MemoryBuffer::getFile(path.native());
        earlier && isOurs((*earlier)->getBuffer()))
      return;
  throw Error("{} would be replaced, but heddle did not write it; move it or choose another -o",
              path.string());
}

void checkHeaderReplaceable(const LibraryNames &names) {
  // A file of the user's may well mention heddle, so ours is known by how it begins.
  checkReplaceable(names.header, [&](std::string_view earlier) {
    return earlier.starts_with(fmt::format("/* The model {}, {} ", names.stem, librarySignature));
  });
}

} // namespace heddle
