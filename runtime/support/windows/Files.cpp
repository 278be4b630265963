#include "runtime/support/Files.h"

#include "runtime/support/Error.h"
#include "runtime/support/windows/Win32.h"

namespace heddle::runtime {

std::filesystem::path pathNamed(const std::string &name) {
  std::wstring wide = win32::toUtf16(name);
  if (const std::string read = win32::toUtf8(wide); read != name)
    throw Error("the path '{}' is not UTF-8", read);
  return wide;
}

Stream openToRead(const std::filesystem::path &path) {
  // With N, no child process inherits it.
  std::FILE *file = _wfopen(win32::systemPath(path).c_str(), L"rbN");
  if (file == nullptr) {
    const DWORD error = _doserrno;
    throw Error("cannot read {}: {}", path.string(), win32::describe(error, path));
  }
  return {file, std::fclose};
}

bool isRegularFile(const std::filesystem::path &path) {
  const auto file = win32::informationOf(path);
  return file && (file->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) == 0;
}

std::string versionOfFile(const std::filesystem::path &path) {
  const auto file = win32::informationOf(path).value_or(BY_HANDLE_FILE_INFORMATION{});
  return fmt::format("{} {} {} {}", file.nFileSizeHigh, file.nFileSizeLow,
                     file.ftLastWriteTime.dwHighDateTime, file.ftLastWriteTime.dwLowDateTime);
}

} // namespace heddle::runtime
