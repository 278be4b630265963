// HTTP, as much of it as the Hub needs.
#pragma once

#include "frontend/hub/HubSettings.h"
#include "runtime/core/Error.h"

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace heddle {

/// The server could not be reached, broke off or is out of order: trying later may help.
class NetworkError : public Error {
public:
  using Error::Error;
};

struct Response {
  long status = 0;
  /// By name, in lower case.
  std::map<std::string, std::string> headers;

  /// Empty if there is no such header.
  std::string header(const std::string &name) const {
    auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }
};

/// Follows redirects itself, so as to send the token to the endpoint's own host and no other.
class HubClient {
public:
  /// Is given each part of a body, with that part's offset in the whole file.
  using Sink = std::function<void(uint64_t offset, std::string_view bytes)>;

  explicit HubClient(HubSettings settings);

  /// Stops at a redirect that describes the file, as the storage host behind it would not.
  Response head(const std::string &url);
  /// Asks for the file from `offset` on. The server is free to send all of it.
  Response get(const std::string &url, uint64_t offset, const Sink &sink);

private:
  Response follow(std::string url, uint64_t offset, const Sink &sink);
  Response request(const std::string &url, uint64_t offset, const Sink &sink);

  HubSettings settings;
  /// One handle for all requests, which so share their connections.
  std::unique_ptr<void, void (*)(void *)> curl;
};

} // namespace heddle
