#include "runtime/support/Input.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/windows/Win32.h"

#include <array>
#include <future>
#include <memory>
#include <tuple>

namespace heddle::runtime {
namespace {

/// Reads characters, whatever the console's code page. Ctrl+Z at the start of a line is the end.
bool readConsole(HANDLE console, std::string &bytes) {
  // A UTF-16 unit takes up to three bytes, and one more unit may be needed to finish a pair.
  std::wstring typed(bytes.size() / 3, L'\0');
  DWORD count = 0, more = 0;
  // Ctrl+C makes a read succeed with nothing. That must not pass for the end, or a part of the
  // output could replace a file while the process is being ended.
  do {
    SetLastError(ERROR_SUCCESS);
    if (ReadConsoleW(console, typed.data(), typed.size() - 1, &count, nullptr) == 0)
      return false;
  } while (count == 0 && GetLastError() == ERROR_OPERATION_ABORTED);
  if (count > 0 && IS_HIGH_SURROGATE(typed[count - 1]))
    ReadConsoleW(console, &typed[count], 1, &more, nullptr);
  typed.resize(count + more);
  bytes = typed.starts_with(L'\x1a') ? "" : win32::toUtf8(typed);
  return true;
}

bool readBytes(HANDLE file, std::string &bytes) {
  // From a file or a socket, nothing means the end. From a pipe it means that nothing was written.
  const bool isPipe = GetNamedPipeInfo(file, nullptr, nullptr, nullptr, nullptr) != 0;
  DWORD count = 0;
  bool succeeded = false;
  do
    succeeded = ReadFile(file, bytes.data(), bytes.size(), &count, nullptr) != 0;
  while (succeeded && count == 0 && isPipe);
  bytes.resize(count);
  // A pipe ends when its last writer has gone, and one of messages gives the rest of a long one
  // later.
  return succeeded || GetLastError() == ERROR_BROKEN_PIPE || GetLastError() == ERROR_MORE_DATA;
}

struct BlockRead {
  /// Waits for at most `size` bytes.
  BlockRead(HANDLE file, std::size_t size) : bytes(size, '\0') {
    if (!(win32::isConsole(file) ? readConsole : readBytes)(file, bytes))
      error = GetLastError();
  }

  std::string bytes;
  DWORD error = ERROR_SUCCESS;
};

using Waitable = std::unique_ptr<void, decltype([](HANDLE handle) { CloseHandle(handle); })>;

/// Takes over a new thread or event, or reports the failure to make it.
Waitable ownWaitable(HANDLE handle) {
  if (handle == nullptr)
    throw Error("cannot wait for the input: {}", win32::describe(GetLastError()));
  return Waitable(handle);
}

/// Windows cannot wait for a pipe and for something else at once. So a thread of its own reads,
/// with a handle of its own, and is left behind if `stop` comes first. It is no std::thread: if one
/// of MinGW's is detached just as it ends, the next may never run.
std::optional<BlockRead> readUnlessStopped(FileDescriptor file, std::size_t size,
                                           const std::stop_token &stop) {
  using Reading = std::packaged_task<BlockRead()>;
  auto reading = std::make_unique<Reading>(
      [file = std::move(file), size] { return BlockRead(win32::handleOf(file.get()), size); });
  std::future<BlockRead> result = reading->get_future();
  const auto run = [](void *own) -> DWORD {
    (*std::unique_ptr<Reading>(static_cast<Reading *>(own)))();
    return 0;
  };
  const Waitable stopped = ownWaitable(CreateEventW(nullptr, TRUE, FALSE, nullptr));
  const Waitable thread = ownWaitable(CreateThread(nullptr, 0, run, reading.get(), 0, nullptr));
  std::ignore = reading.release();

  const std::stop_callback onStop(stop, [&] { SetEvent(stopped.get()); });
  const std::array either = {thread.get(), stopped.get()};
  if (WaitForMultipleObjects(either.size(), either.data(), FALSE, INFINITE) != WAIT_OBJECT_0)
    return std::nullopt;
  return result.get();
}

} // namespace

Input::Input(const std::string &path)
    : description(path == "-" ? "standard input" : fmt::format("'{}'", path)),
      file(path == "-" ? win32::duplicate(GetStdHandle(STD_INPUT_HANDLE))
                       : win32::openExisting(pathNamed(path), GENERIC_READ)) {
  if (const DWORD error = GetLastError(); !file)
    throw Error("cannot read {}: {}", description, win32::describe(error, pathNamed(path)));
}

std::optional<std::int64_t> Input::bytesLeft() const {
  HANDLE handle = win32::handleOf(file.get());
  LARGE_INTEGER size{}, position{};
  if (GetFileType(handle) != FILE_TYPE_DISK || GetFileSizeEx(handle, &size) == 0 ||
      SetFilePointerEx(handle, {}, &position, FILE_CURRENT) == 0)
    return std::nullopt;
  return size.QuadPart - position.QuadPart;
}

std::optional<std::string_view> Input::read(std::span<char> buffer, const std::stop_token &stop) {
  if (stop.stop_requested())
    return std::nullopt;
  HANDLE handle = win32::handleOf(file.get());
  std::optional<BlockRead> block;
  if (!stop.stop_possible() || GetFileType(handle) == FILE_TYPE_DISK)
    block.emplace(handle, buffer.size());
  else
    block = readUnlessStopped(win32::duplicate(handle), buffer.size(), stop);
  if (!block)
    return std::nullopt;
  if (block->error != ERROR_SUCCESS)
    throw Error("cannot read {}: {}", description, win32::describe(block->error));
  return std::string_view(buffer.data(), block->bytes.copy(buffer.data(), buffer.size()));
}

} // namespace heddle::runtime
