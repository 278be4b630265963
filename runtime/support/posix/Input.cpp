#include "runtime/support/Input.h"

#include "runtime/support/Error.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include <array>
#include <system_error>

namespace heddle::runtime {
namespace {

/// `result`, unless it tells of a failure to open or read `name`.
template <class Result>
Result checkRead(Result result, const std::string &name) {
  if (result < 0)
    throw Error("cannot read {}: {}", name, std::generic_category().message(errno));
  return result;
}

} // namespace

Input::Input(const std::string &path)
    : description(path == "-" ? "standard input" : fmt::format("'{}'", path)),
      file(checkRead(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC),
                     description)),
      interruption(checkRead(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), description)) {}

std::optional<std::int64_t> Input::bytesLeft() const {
  struct stat status{};
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode))
    return std::nullopt;
  return status.st_size - lseek(file.get(), 0, SEEK_CUR);
}

std::optional<std::string_view> Input::read(std::span<char> buffer, const std::stop_token &stop) {
  const std::stop_callback onStop(stop, [&] { eventfd_write(interruption.get(), 1); });
  while (true) {
    std::array<pollfd, 2> events{{{.fd = file.get(), .events = POLLIN, .revents = 0},
                                  {.fd = interruption.get(), .events = POLLIN, .revents = 0}}};
    poll(events.data(), events.size(), -1);
    if (eventfd_t count = 0;
        events[1].revents != 0 && eventfd_read(interruption.get(), &count) == 0)
      return std::nullopt;
    if (events[0].revents == 0)
      continue;
    // Another process may have made an inherited descriptor non-blocking, and taken what was ready.
    const ssize_t size = ::read(file.get(), buffer.data(), buffer.size());
    if (size >= 0 || (errno != EAGAIN && errno != EINTR))
      return std::string_view(buffer.data(), checkRead(size, description));
  }
}

} // namespace heddle::runtime
