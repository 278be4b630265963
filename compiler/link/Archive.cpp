#include "compiler/link/Archive.h"

#include "runtime/support/Error.h"

#include <llvm/ObjCopy/ConfigManager.h>
#include <llvm/ObjCopy/ObjCopy.h>
#include <llvm/Object/ArchiveWriter.h>

namespace fs = std::filesystem;

namespace heddle {

void writeSealedArchive(const fs::path &object, std::string_view entry, std::string_view exported,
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
  // Like a shared library, it is then ready before the application's own constructors run.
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

} // namespace heddle
