// What the files for Windows share. The runtime's text is UTF-8, and the system's is UTF-16.
#pragma once

#include "runtime/support/FileDescriptor.h"

#include <windows.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace heddle::runtime::win32 {

/// What is ill-formed becomes U+FFFD.
std::wstring toUtf16(std::string_view text);
std::string toUtf8(std::wstring_view text);

/// The system's words for an error, to end a message with.
std::string describe(DWORD error);
/// The same for a failure to open `path`. The system says only that access to a folder is denied.
std::string describe(DWORD error, const std::filesystem::path &path);

/// `path` in full, and in the form that the system takes at any length.
std::wstring systemPath(const std::filesystem::path &path);

// These two give no descriptor if they fail, and GetLastError then says why.
/// Opens what is there, and leaves others free to read, write and rename it.
FileDescriptor openExisting(const std::filesystem::path &path, DWORD access, DWORD flags = 0);
FileDescriptor duplicate(HANDLE handle);

/// Takes over what CreateFileW returned, which may be its failure.
FileDescriptor adopt(HANDLE handle);
HANDLE handleOf(int descriptor);

/// Nothing unless `handle` is of a file or a folder on a disk.
std::optional<BY_HANDLE_FILE_INFORMATION> informationOf(HANDLE handle);
std::optional<BY_HANDLE_FILE_INFORMATION> informationOf(const std::filesystem::path &path);

bool isConsole(HANDLE handle);

/// Writes UTF-8, which a console gets as characters, whatever its code page. Returns false if it
/// fails, and GetLastError then says why.
bool writeAll(HANDLE handle, std::string_view text);

} // namespace heddle::runtime::win32
