#include "runtime/support/Process.h"

#include "runtime/support/windows/Win32.h"

#include <fcntl.h>
#include <io.h>

#include <cstdio>
#include <new>

/// How the C library splits the command line for a `wmain`. No header of MinGW's declares it.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int __wgetmainargs(int *count, wchar_t ***arguments, wchar_t ***environment,
                              int expandsWildcards, int *mode);

namespace heddle::runtime {

const char *programName() {
  static const std::string name = win32::toUtf8(programFile().stem().native());
  return name.c_str();
}

std::filesystem::path programFile() {
  std::wstring path(32768, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), path.size()));
  return path;
}

// `main` gets its arguments in a code page, which lacks most characters.
std::vector<std::string> argumentsInUtf8(int /*argc*/, char ** /*argv*/) {
  int count = 0, mode = 0;
  wchar_t **wide = nullptr, **environment = nullptr;
  if (__wgetmainargs(&count, &wide, &environment, /*expandsWildcards=*/0, &mode) < 0)
    throw std::bad_alloc();
  std::vector<std::string> arguments(count);
  for (int index = 0; index < count; ++index)
    arguments[index] = win32::toUtf8(wide[index]);
  return arguments;
}

// The streams are reached by their handles, so no file can take the place of a closed one. What is
// left to do is to keep the C library from writing CR before LF.
void reserveStandardStreams() { _setmode(_fileno(stdout), _O_BINARY); }

// Windows has none.
void ignoreWriteSignals() {}

} // namespace heddle::runtime
