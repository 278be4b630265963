#include "compiler/codegen/Scratch.h"

#include "runtime/core/Error.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Signals.h>

#include <cstring>
#include <fstream>

namespace fs = std::filesystem;

namespace heddle {

Scratch::Scratch() {
  llvm::SmallString<128> path;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("heddle", path))
    throw Error("cannot make a temporary folder, {}: {}", path.c_str(), error.message());
  folder = fs::absolute(path.c_str());
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

fs::path Scratch::file(std::string_view name) const {
  llvm::sys::RemoveFileOnSignal((folder / name).native());
  return folder / name;
}

void writeFile(const fs::path &path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  if (!file)
    throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
}

void install(const fs::path &file, const fs::path &output) {
  namespace sys = llvm::sys::fs;
  const auto check = [&](const std::error_code &error) {
    if (error)
      throw Error("cannot write {}: {}", output.string(), error.message());
  };
  const sys::perms mode =
      sys::can_execute(file.native()) ? sys::all_all : sys::all_read | sys::all_write;
  // Beside the output, so that the last step is a rename.
  auto partial = sys::TempFile::create(output.native() + ".%%%%%%.partial", mode);
  check(errorToErrorCode(partial.takeError()));
  if (const std::error_code error = sys::copy_file(file.native(), partial->FD)) {
    consumeError(partial->discard());
    check(error);
  }
  check(errorToErrorCode(partial->keep(output.native())));
}

} // namespace heddle
