#include "runtime/tools/server/http/Listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <memory>
#include <vector>

namespace heddle::server {
namespace {

using namespace std::chrono_literals;

struct SocketAddress {
  sockaddr *get() { return reinterpret_cast<sockaddr *>(&storage); }

  /// The IP address and the port.
  std::pair<std::string, std::string> spell() {
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    getnameinfo(get(), size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
    return {host.data(), port.data()};
  }

  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
};

std::string joinHostAndPort(const std::string &host, const std::string &port) {
  return (host.find(':') == std::string::npos ? host : '[' + host + ']') + ':' + port;
}

void turnOn(const FileDescriptor &socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.get(), level, option, &on, sizeof on);
}

FileDescriptor takeStopSignals() {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGINT);
  sigaddset(&set, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  return FileDescriptor(signalfd(-1, &set, SFD_CLOEXEC));
}

/// Each connection needs a descriptor. It needs a deep stack too, as cpp-httplib matches some
/// headers with std::regex, which recurses for each character.
void makeRoomForConnections() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{16} << 20);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

} // namespace

Listener::Listener(const std::string &host, int port) : signals(takeStopSignals()) {
  const std::string service = std::to_string(port);
  const auto failure = [&](const char *cause) {
    return Error("cannot listen on {}: {}; --listen chooses another address",
                 joinHostAndPort(host, service), cause);
  };
  addrinfo wanted{}, *found = nullptr;
  wanted.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  wanted.ai_socktype = SOCK_STREAM;
  if (const int error = getaddrinfo(host.c_str(), service.c_str(), &wanted, &found))
    throw failure(gai_strerror(error));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);

  socket = FileDescriptor(::socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK, 0));
  if (!socket)
    throw failure(std::strerror(errno));
  turnOn(socket, SOL_SOCKET, SO_REUSEADDR);
  if (bind(socket.get(), found->ai_addr, found->ai_addrlen) != 0 ||
      listen(socket.get(), SOMAXCONN) != 0)
    throw failure(std::strerror(errno));
  makeRoomForConnections();
}

std::string Listener::address() const {
  SocketAddress own;
  getsockname(socket.get(), own.get(), &own.size);
  const auto [host, port] = own.spell();
  return joinHostAndPort(host, port);
}

Listener::Events Listener::wait(std::chrono::milliseconds time, bool wantsClient) {
  constexpr int ignored = -1;
  std::vector<pollfd> watched{{signals.get(), POLLIN, 0},
                              {wantsClient ? socket.get() : ignored, POLLIN, 0}};
  for (const Connection &each : connections)
    watched.push_back({each.isCancelled() ? ignored : each.descriptor(), POLLRDHUP, 0});
  poll(watched.data(), watched.size(), static_cast<int>(time.count()));

  for (auto event = watched.begin() + 2; Connection &each : connections)
    if ((event++)->revents != 0)
      each.cancel();
  connections.remove_if([](const Connection &each) { return each.hasEnded(); });
  signalfd_siginfo signal{};
  return {.hasSignal = watched[0].revents != 0 && read(signals.get(), &signal, sizeof signal) > 0,
          .hasClient = watched[1].revents != 0};
}

/// Connections that send nothing, or nothing that is admitted, must not keep the others out. One
/// that has only just come, or has only just been answered, is about to send.
void Listener::dropIdlest() {
  const auto idlest = std::ranges::min_element(connections, {}, &Connection::unadmittedSince);
  if (idlest == connections.end() || idlest->unadmittedSince() > Clock::now() - 1s)
    return;
  idlest->cutOff();
}

bool Listener::admit(Site &site) {
  if (connections.size() >= site.limits.connections)
    return false;
  SocketAddress peer;
  FileDescriptor accepted(accept4(socket.get(), peer.get(), &peer.size, SOCK_NONBLOCK));
  if (!accepted)
    return errno == EAGAIN || errno == ECONNABORTED;
  turnOn(accepted, IPPROTO_TCP, TCP_NODELAY);
  try {
    connections.emplace_back(std::move(accepted), peer.spell().first, site);
    return true;
  } catch (const std::system_error &) {
    return false; // The system has no more threads.
  }
}

/// A further signal cuts the wait short.
void Listener::waitForEnd(Clock::duration time) {
  const Clock::time_point deadline = Clock::now() + time;
  while (!connections.empty() && Clock::now() < deadline) {
    for (Connection &each : connections)
      if (each.idleSince() < Clock::now() - 100ms)
        each.cutOff();
    if (wait(10ms, /*wantsClient=*/false).hasSignal)
      return;
  }
}

void Listener::run(Site &site) {
  Clock::time_point nextTidying;
  for (bool hasRoom = true;;) {
    // Clients for which there is no room wait in the kernel's queue.
    const Events events = wait(hasRoom ? 1000ms : 2ms, hasRoom);
    if (events.hasSignal)
      break;
    hasRoom = !events.hasClient || admit(site);
    if (!hasRoom)
      dropIdlest();
    if (Clock::now() >= nextTidying) {
      site.handler.tidy();
      nextTidying = Clock::now() + 1s;
    }
  }

  site.isStopping = true;
  socket = FileDescriptor();
  waitForEnd(site.limits.stopTime);
  std::ranges::for_each(connections, &Connection::cancel);
  waitForEnd(1s);
  std::ranges::for_each(connections, &Connection::cutOff);
  connections.clear();
}

} // namespace heddle::server
