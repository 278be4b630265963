// What passes between the HTTP layer and the service on top of it.
#pragma once

#include "runtime/support/Error.h"

#include <chrono>
#include <cstdint>
#include <map>
#include <stop_token>
#include <string>

namespace heddle::server {

using Clock = std::chrono::steady_clock;

enum class Status : std::uint16_t {
  Ok = 200,
  NoContent = 204,
  BadRequest = 400,
  Forbidden = 403,
  NotFound = 404,
  MethodNotAllowed = 405,
  Timeout = 408,
  TooLarge = 413,
  UnsupportedEncoding = 415,
  TooManyRequests = 429,
  HeadTooLarge = 431,
  /// As in nginx's logs, the client hung up before its answer.
  ClientLeft = 499,
  Failed = 500,
  Unavailable = 503
};

/// Ends a request with an error. The message goes to the client, and not to the log.
class Refusal : public Error {
public:
  template <class... Args>
  Refusal(Status status, fmt::format_string<Args...> format, Args &&...args)
      : Error(format, std::forward<Args>(args)...), status(status) {}

  Status status;
};

struct Response {
  Status status = Status::Ok;
  std::string type = {}, body = {};
  std::map<std::string, std::string> headers = {};
};

class Fields;

/// A request whose head has arrived. Its body stays with the client until it is asked for.
///
/// Until it is admitted, it holds nothing that others could not take from it: its body waits in the
/// Lobby, and its connection may be closed to make room for another.
class Request {
public:
  virtual ~Request() = default;

  /// Empty if there is no such header.
  [[nodiscard]] virtual std::string header(const std::string &name) const = 0;
  /// The parameters of the query alone. Throws Refusal.
  [[nodiscard]] virtual Fields readQuery() const = 0;
  /// Reads the parameters of the query and of the body, once. Throws Refusal.
  virtual Fields readFields() = 0;
  /// Says that the client may use the server, and charges what has arrived of the body. It may be
  /// said again. Throws Refusal if there is no room.
  virtual void admit() = 0;
  /// Counts so many more bytes against the server's budget, until the answer has been sent. Throws
  /// Refusal if there is no room.
  virtual void charge(std::size_t bytes) = 0;

  std::string method, path;
  /// The client's IP address.
  std::string client;
  /// A stop is requested when the client hangs up, or when the server can wait no longer.
  std::stop_token stop;
};

/// Any number of threads call this at once.
class Handler {
public:
  virtual ~Handler() = default;

  virtual Response answer(Request &request) = 0;
  /// The answer to what could not be read as a request.
  virtual Response refuse(const std::string &client, const Refusal &refusal) = 0;
  /// Called about once a second.
  virtual void tidy() = 0;
};

struct HttpLimits {
  /// Of the request line and all the headers.
  static constexpr std::size_t headBytes = 32'000;
  /// So much of each request is not counted against `totalBytes`, so that long documents can never
  /// keep a short request out.
  static constexpr std::size_t freeBytes = 32'000;

  std::size_t bodyBytes;
  /// Of all admitted requests together, and again of all others.
  std::size_t totalBytes;
  std::size_t connections;
  /// For each of these: to begin a request, to send it, and to take its answer.
  Clock::duration clientTime;
  /// For the requests that are in progress when the server is told to stop.
  Clock::duration stopTime;
};

} // namespace heddle::server
