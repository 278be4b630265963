// HTTP, as much of it as the Hub needs.
#pragma once

#include "frontend/hub/HubSettings.h"
#include "runtime/support/Error.h"

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace heddle {

/// Whether and when a request that has failed is worth repeating.
struct RetryAdvice {
  /// How many times in a row.
  int retries = 5;
  /// How long the server has asked to be left alone, if it has.
  std::chrono::seconds retryAfter{0};
};

/// The server could not be reached, broke off or is out of order: trying later may help.
class NetworkError : public Error {
public:
  using Error::Error;
  NetworkError(const std::string &message, RetryAdvice advice)
      : Error("{}", message), advice(advice) {}

  RetryAdvice advice;
};

/// Told what the user should know, though it is no error.
using Notes = std::function<void(std::string_view)>;

struct Response {
  long status = 0;
  /// By name, in lower case.
  std::map<std::string, std::string> headers;

  bool isRedirect() const { return status / 100 == 3; }
  /// Empty if there is no such header.
  std::string header(const std::string &name) const {
    auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }
};

/// Follows redirects itself, so as to send the token to the endpoint's own host and no other.
/// A request that may succeed later throws NetworkError.
class HubClient {
public:
  /// Is given each part of a body, with that part's offset in the whole file.
  using Sink = std::function<void(uint64_t offset, std::string_view bytes)>;

  HubClient(HubSettings settings, Notes note);

  /// Stops at a redirect that describes the file, as the storage host behind it would not.
  Response head(const std::string &url);
  /// The same, but it tries again after a NetworkError.
  Response headWithRetries(const std::string &url);
  /// Asks for the file from `offset` on. The server is free to send all of it.
  Response get(const std::string &url, uint64_t offset, const Sink &sink);

  /// Waits before the next attempt, when `failures` in a row have ended with `error`. Returns false
  /// at once if it is time to give up.
  bool backOff(const NetworkError &error, int failures) const;

  /// Whether there is a token, but the endpoint is one that it would travel to unencrypted.
  bool withholdsToken() const;

private:
  Response follow(std::string url, uint64_t offset, const Sink &sink);
  Response request(const std::string &url, uint64_t offset, const Sink &sink);

  HubSettings settings;
  Notes note;
  bool hasBeenAnswered = false;
  /// One handle for all requests, which so share their connections.
  std::unique_ptr<void, void (*)(void *)> curl;
};

} // namespace heddle
