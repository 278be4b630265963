#include "runtime/support/Output.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Process.h"
#include "runtime/support/windows/Win32.h"

#include <random>
#include <vector>

namespace heddle::runtime {
namespace {

namespace fs = std::filesystem;
using Information = std::optional<BY_HANDLE_FILE_INFORMATION>;

bool isSameFile(const Information &a, const Information &b) {
  // Some network file systems give every file the index 0, so the times are compared too.
  return a && b && a->dwVolumeSerialNumber == b->dwVolumeSerialNumber &&
         a->nFileIndexHigh == b->nFileIndexHigh && a->nFileIndexLow == b->nFileIndexLow &&
         CompareFileTime(&a->ftCreationTime, &b->ftCreationTime) == 0;
}

/// Where writing to `path` would land.
fs::path followLinks(const fs::path &path) {
  const DWORD attributes = GetFileAttributesW(win32::systemPath(path).c_str());
  if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0)
    if (const FileDescriptor file = win32::openExisting(path, 0)) {
      std::wstring target(32768, L'\0');
      target.resize(
          GetFinalPathNameByHandleW(win32::handleOf(file.get()), target.data(), target.size(), 0));
      if (!target.empty())
        return target;
    }
  return win32::systemPath(path);
}

/// Who may read and write `path`. It is empty if there is no such file, or the disk does not say.
std::vector<char> permissionsOf(const fs::path &path) {
  DWORD size = 0;
  GetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<char> descriptor(size);
  if (GetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, descriptor.data(), size, &size) ==
      0)
    descriptor.clear();
  return descriptor;
}

/// The system closes a file however its process ends, so one that is marked is never left behind.
bool deleteOnClose(const FileDescriptor &file, bool deletes) {
  FILE_DISPOSITION_INFO disposition = {static_cast<BOOLEAN>(deletes)};
  return SetFileInformationByHandle(win32::handleOf(file.get()), FileDispositionInfo, &disposition,
                                    sizeof disposition) != 0;
}

} // namespace

bool isSamePlace(const fs::path &a, const fs::path &b) {
  if (isSameFile(win32::informationOf(a), win32::informationOf(b)))
    return true;
  const fs::path first = followLinks(a), second = followLinks(b);
  return CompareStringOrdinal(first.filename().c_str(), -1, second.filename().c_str(), -1,
                              /*bIgnoreCase=*/TRUE) == CSTR_EQUAL &&
         isSameFile(win32::informationOf(first.parent_path()),
                    win32::informationOf(second.parent_path()));
}

Output::Output(const std::string &path, std::span<const Input *const> inputs)
    : name(path == "-" ? "standard output" : fmt::format("'{}'", path)) {
  const fs::path place = pathNamed(path);
  HANDLE standard = GetStdHandle(STD_OUTPUT_HANDLE);
  const Information existing =
      path == "-" ? win32::informationOf(standard) : win32::informationOf(place);
  for (const Input *input : inputs)
    if (isSameFile(existing, win32::informationOf(win32::handleOf(input->descriptor()))))
      throw Error("cannot write {}: it is also the input", name);
  if (isSameFile(existing, win32::informationOf(programFile())))
    throw Error("cannot write {}: it is this translator itself", name);

  if (path == "-" || isSameFile(existing, win32::informationOf(standard))) {
    file = win32::duplicate(standard);
    if (!file)
      fail();
    return;
  }
  // A file that is read-only, or that another program holds so that it cannot be replaced, is
  // noticed before the work.
  file = win32::openExisting(place, existing ? GENERIC_WRITE | DELETE : GENERIC_WRITE);
  if (const DWORD error = GetLastError(); !file && error != ERROR_FILE_NOT_FOUND)
    throw Error("cannot write {}: {}", name, win32::describe(error, place));
  if (!file || existing)
    openDraft(place);
}

Output::~Output() {
  if (draftIsNamed)
    deleteOnClose(file, true);
}

void Output::openDraft(const fs::path &path) {
  destination = followLinks(path);
  draft = win32::systemPath(destination.parent_path() /
                            fmt::format(".heddle-{:08x}", std::random_device()()));
  std::vector<char> permissions = permissionsOf(destination);
  SECURITY_ATTRIBUTES security = {.nLength = sizeof security,
                                  .lpSecurityDescriptor =
                                      permissions.empty() ? nullptr : permissions.data(),
                                  .bInheritHandle = FALSE};
  file = FileDescriptor();
  file = win32::adopt(CreateFileW(draft.c_str(), GENERIC_WRITE | DELETE,
                                  FILE_SHARE_READ | FILE_SHARE_DELETE, &security, CREATE_NEW,
                                  FILE_ATTRIBUTE_NORMAL, nullptr));
  if (!file)
    fail();
  draftIsNamed = !deleteOnClose(file, true);
}

bool Output::isTerminal() const { return win32::isConsole(win32::handleOf(file.get())); }

void Output::write(std::string_view text) {
  if (win32::writeAll(win32::handleOf(file.get()), text))
    return;
  if (const DWORD error = GetLastError();
      error == ERROR_NO_DATA || error == ERROR_BROKEN_PIPE || error == ERROR_PIPE_NOT_CONNECTED)
    throw PipeClosed();
  fail();
}

void Output::commit() {
  if (draft.empty())
    return;
  if (FlushFileBuffers(win32::handleOf(file.get())) == 0 ||
      (!draftIsNamed && !deleteOnClose(file, false)))
    fail();
  draftIsNamed = true;
  // It is renamed while it is open, as a virus scanner takes hold of a file that has just been
  // closed.
  if (MoveFileExW(draft.c_str(), destination.c_str(), MOVEFILE_REPLACE_EXISTING) == 0) {
    const DWORD error = GetLastError();
    throw Error("cannot write {}: {}{}", name, win32::describe(error),
                error == ERROR_ACCESS_DENIED ? "; close any program that has it open" : "");
  }
  draftIsNamed = false;
}

void Output::fail() const {
  const DWORD error = GetLastError();
  throw Error("cannot write {}: {}", name, win32::describe(error));
}

} // namespace heddle::runtime
