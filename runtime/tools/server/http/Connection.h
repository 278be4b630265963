#pragma once

#include "runtime/support/FileDescriptor.h"
#include "runtime/tools/server/http/Http.h"
#include "runtime/tools/server/http/Lobby.h"
#include "runtime/tools/server/http/Quota.h"

#include <thread>

namespace heddle::server {

/// What all connections share.
struct Site {
  Handler &handler;
  HttpLimits limits;
  Quota bytes{limits.totalBytes};
  Lobby lobby{limits.totalBytes};
  std::atomic<bool> isStopping = false;
};

/// One client, and the thread that answers its requests in turn. The members are for the thread
/// that accepted it.
class Connection {
public:
  Connection(FileDescriptor socket, std::string client, Site &site);

  [[nodiscard]] int descriptor() const { return socket.get(); }
  [[nodiscard]] bool hasEnded() const { return ended; }
  /// Since when it has been without the whole head of a request; or the end of time, if it has one.
  [[nodiscard]] Clock::time_point idleSince() const { return idle; }
  /// The same, but only a request that has been admitted counts.
  [[nodiscard]] Clock::time_point unadmittedSince() const { return unadmitted; }

  /// Cancels the work for its request, which still gets an answer.
  void cancel() { stop.request_stop(); }
  [[nodiscard]] bool isCancelled() const { return stop.stop_requested(); }
  /// Also ends any wait for the client.
  void cutOff();

private:
  class Protocol;

  FileDescriptor socket;
  std::string client;
  Site &site;
  std::stop_source stop;
  std::atomic<Clock::time_point> idle = Clock::now(), unadmitted = Clock::now();
  std::atomic<bool> ended = false;
  /// Last, as it uses the rest.
  std::jthread thread;
};

} // namespace heddle::server
