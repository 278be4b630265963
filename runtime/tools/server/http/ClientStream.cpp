#include "runtime/tools/server/http/ClientStream.h"

#include <poll.h>
#include <sys/socket.h>

namespace heddle::server {

void ClientStream::allowBytes(std::size_t bytes, Status status) {
  allowance = bytes;
  excess = status;
}

bool ClientStream::shouldRetry(short event) {
  if (errno != EAGAIN && errno != EINTR)
    return false;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
  pollfd wanted{.fd = descriptor, .events = event, .revents = 0};
  if (left > 0 && poll(&wanted, 1, static_cast<int>(left)) != 0)
    return true;
  fault = Status::Timeout;
  return false;
}

bool ClientStream::fill() {
  while (unread.empty()) {
    const ssize_t size = recv(descriptor, buffer.data(), buffer.size(), 0);
    if (size > 0)
      unread = {buffer.data(), static_cast<std::size_t>(size)};
    else if (size == 0 || !shouldRetry(POLLIN))
      return false;
  }
  return true;
}

ssize_t ClientStream::read(char *bytes, std::size_t size) {
  if (allowance == 0)
    fault = excess;
  if (fault || !fill())
    return 0;
  size = unread.copy(bytes, std::min(size, allowance));
  unread.remove_prefix(size);
  allowance -= size;
  return static_cast<ssize_t>(size);
}

ssize_t ClientStream::write(const char *bytes, std::size_t size) {
  unsent.append(bytes, size);
  return static_cast<ssize_t>(size);
}

bool ClientStream::flush() {
  const std::string all = std::move(unsent);
  unsent.clear();
  for (std::string_view rest = all; !rest.empty();) {
    const ssize_t size = send(descriptor, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (size >= 0)
      rest.remove_prefix(size);
    else if (!shouldRetry(POLLOUT))
      return false;
  }
  return true;
}

void ClientStream::drain() {
  shutdown(descriptor, SHUT_WR);
  while (Clock::now() < deadline && fill())
    unread = {};
}

} // namespace heddle::server
