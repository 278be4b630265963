#pragma once

#include "runtime/tools/server/http/Connection.h"

#include <list>

namespace heddle::server {

/// Accepts connections, and watches them for clients that hang up.
class Listener {
public:
  /// Takes the port of an IP address, and takes over SIGTERM and SIGINT. So it must be made before
  /// the process has any other thread. Throws Error.
  Listener(const std::string &host, int port);

  /// Such as "127.0.0.1:5000".
  [[nodiscard]] std::string address() const;
  /// Serves until one of those signals comes, and then lets the requests in progress finish.
  void run(Site &site);

private:
  struct Events {
    bool hasSignal, hasClient;
  };

  /// Waits for at most `time`. It also cancels the work of clients that have gone, and forgets the
  /// connections that have ended.
  Events wait(std::chrono::milliseconds time, bool wantsClient);
  /// Returns false if there is no room for the client yet.
  bool admit(Site &site);
  void dropIdlest();
  void waitForEnd(Clock::duration time);

  FileDescriptor signals, socket;
  std::list<Connection> connections;
};

} // namespace heddle::server
