#pragma once

#include "runtime/support/FileDescriptor.h"

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace heddle::test {

struct Request {
  std::string method, path, authorization;
  /// Where the Range header starts.
  size_t offset = 0;
};

struct Reply {
  int status = 200;
  std::map<std::string, std::string> headers{};
  std::string body{};
  /// The connection breaks after this much of the body.
  size_t cutAfter = std::string::npos;
  /// The connection breaks before anything is sent.
  bool hangsUp = false;
};

/// An HTTP server on a free port of the loopback interface.
class MockServer {
public:
  explicit MockServer(std::function<Reply(const Request &)> handler);
  ~MockServer();

  const std::string &url() const { return address; }
  /// Returns the requests since the last call.
  std::vector<Request> takeRequests();

private:
  void serve(int connection);

  std::function<Reply(const Request &)> handler;
  FileDescriptor listener;
  std::string address;
  std::mutex mutex;
  std::vector<Request> requests;
  std::thread thread;
};

} // namespace heddle::test
