#include "tests/frontend/hub/MockServer.h"

#include "runtime/support/Error.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <sstream>

namespace heddle::test {

MockServer::MockServer(std::function<Reply(const Request &)> handler)
    : handler(std::move(handler)), listener(socket(AF_INET, SOCK_STREAM, 0)) {
  sockaddr_in local{};
  local.sin_family = AF_INET;
  local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto *generic = reinterpret_cast<sockaddr *>(&local);
  socklen_t size = sizeof local;
  if (bind(listener.get(), generic, size) || listen(listener.get(), 8) ||
      getsockname(listener.get(), generic, &size))
    throw Error("cannot listen on the loopback interface");
  address = fmt::format("http://127.0.0.1:{}", ntohs(local.sin_port));

  thread = std::thread([this] {
    while (FileDescriptor connection{accept(listener.get(), nullptr, nullptr)})
      serve(connection.get());
  });
}

MockServer::~MockServer() {
  shutdown(listener.get(), SHUT_RDWR);
  thread.join();
}

std::vector<Request> MockServer::takeRequests() {
  std::scoped_lock lock(mutex);
  return std::exchange(requests, {});
}

void MockServer::serve(int connection) {
  std::string text;
  for (char c = 0; !text.ends_with("\r\n\r\n") && read(connection, &c, 1) == 1;)
    text += c;

  Request request;
  std::istringstream lines(text);
  lines >> request.method >> request.path;
  for (std::string line; std::getline(lines >> std::ws, line, '\r');) {
    if (line.starts_with("Authorization: "))
      request.authorization = line.substr(line.find(' ') + 1);
    if (line.starts_with("Range: bytes="))
      request.offset = std::stoul(line.substr(line.find('=') + 1));
  }

  std::scoped_lock lock(mutex);
  requests.push_back(request);
  Reply reply = handler(request);
  if (reply.hangsUp)
    return;
  text = fmt::format("HTTP/1.1 {} Mock\r\nConnection: close\r\nContent-Length: {}\r\n",
                     reply.status, reply.body.size());
  for (const auto &[name, value] : reply.headers)
    text += fmt::format("{}: {}\r\n", name, value);
  text += "\r\n";
  if (request.method != "HEAD")
    text += reply.body.substr(0, reply.cutAfter);
  send(connection, text.data(), text.size(), MSG_NOSIGNAL);
}

} // namespace heddle::test
