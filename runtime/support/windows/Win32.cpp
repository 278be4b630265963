#include "runtime/support/windows/Win32.h"

#include <fmt/format.h>
#include <io.h>

#include <algorithm>
#include <array>
#include <bit>

namespace heddle::runtime::win32 {

std::wstring toUtf16(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                  wide.data(), static_cast<int>(wide.size())));
  return wide;
}

std::string toUtf8(std::wstring_view text) {
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                   bytes.data(), static_cast<int>(bytes.size()), nullptr, nullptr));
  return bytes;
}

std::string describe(DWORD error) {
  std::array<wchar_t, 512> buffer{};
  const DWORD size = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                                        FORMAT_MESSAGE_MAX_WIDTH_MASK,
                                    nullptr, error, 0, buffer.data(), buffer.size(), nullptr);
  std::string text = toUtf8({buffer.data(), size});
  text.erase(text.find_last_not_of(". \r\n") + 1);
  return text.empty() ? fmt::format("error {}", error) : text;
}

std::string describe(DWORD error, const std::filesystem::path &path) {
  const DWORD attributes = GetFileAttributesW(systemPath(path).c_str());
  if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0)
    return "it is a folder";
  return describe(error);
}

std::wstring systemPath(const std::filesystem::path &path) {
  constexpr DWORD longest = 32768;
  std::wstring full(longest, L'\0');
  const DWORD size = GetFullPathNameW(path.c_str(), longest, full.data(), nullptr);
  if (size == 0 || size >= longest)
    return path.native(); // Opening it will say what is wrong.
  full.resize(size);
  if (size < MAX_PATH || full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)"))
    return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

FileDescriptor openExisting(const std::filesystem::path &path, DWORD access, DWORD flags) {
  return adopt(CreateFileW(systemPath(path).c_str(), access,
                           FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                           OPEN_EXISTING, flags, nullptr));
}

FileDescriptor duplicate(HANDLE handle) {
  HANDLE copy = nullptr;
  const BOOL succeeded = DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0,
                                         /*bInheritHandle=*/FALSE, DUPLICATE_SAME_ACCESS);
  return succeeded != 0 ? adopt(copy) : FileDescriptor();
}

FileDescriptor adopt(HANDLE handle) {
  if (handle == INVALID_HANDLE_VALUE)
    return FileDescriptor();
  FileDescriptor file(_open_osfhandle(std::bit_cast<std::intptr_t>(handle), 0));
  if (!file) {
    CloseHandle(handle);
    SetLastError(ERROR_INVALID_HANDLE);
  }
  return file;
}

HANDLE handleOf(int descriptor) { return std::bit_cast<HANDLE>(_get_osfhandle(descriptor)); }

std::optional<BY_HANDLE_FILE_INFORMATION> informationOf(HANDLE handle) {
  BY_HANDLE_FILE_INFORMATION information{};
  if (GetFileType(handle) != FILE_TYPE_DISK ||
      GetFileInformationByHandle(handle, &information) == 0)
    return std::nullopt;
  return information;
}

std::optional<BY_HANDLE_FILE_INFORMATION> informationOf(const std::filesystem::path &path) {
  // Opening a named pipe would use up the connection that its server waits for.
  if (systemPath(path).starts_with(LR"(\\.\pipe\)"))
    return std::nullopt;
  // Only with this flag can a folder be opened.
  const FileDescriptor file = openExisting(path, 0, FILE_FLAG_BACKUP_SEMANTICS);
  return file ? informationOf(handleOf(file.get())) : std::nullopt;
}

bool isConsole(HANDLE handle) {
  DWORD mode = 0;
  return GetFileType(handle) == FILE_TYPE_CHAR && GetConsoleMode(handle, &mode) != 0;
}

/// `write` is WriteFile or WriteConsoleW, which count in units of `Text`.
template <class Text, class Write>
static bool writeInParts(HANDLE handle, Text text, Write write) {
  constexpr std::size_t mostAtOnce = 1 << 24;
  for (DWORD written = 0; !text.empty(); text.remove_prefix(written))
    if (write(handle, text.data(), std::min(text.size(), mostAtOnce), &written, nullptr) == 0)
      return false;
  return true;
}

bool writeAll(HANDLE handle, std::string_view text) {
  if (isConsole(handle))
    return writeInParts(handle, std::wstring_view(toUtf16(text)), WriteConsoleW);
  return writeInParts(handle, text, WriteFile);
}

} // namespace heddle::runtime::win32
