#include "compiler/link/Install.h"

#include "runtime/support/Error.h"

#include <llvm/Support/FileSystem.h>

namespace fs = std::filesystem;

namespace heddle {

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
