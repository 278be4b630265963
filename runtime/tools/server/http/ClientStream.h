#pragma once

#include "runtime/tools/server/http/Http.h"

#include <httplib.h>

#include <array>
#include <optional>

namespace heddle::server {

/// A client's socket as cpp-httplib reads and writes it. The library's own stream limits only the
/// pause between two bytes, and reads lines and chunks of any length. This one has a deadline and
/// an allowance of bytes, and appears to end when either is passed.
class ClientStream final : public httplib::Stream {
public:
  /// `descriptor` does not block, and stays the caller's.
  explicit ClientStream(int descriptor) : descriptor(descriptor) {}

  /// Starts the clock for all that is read or sent from now on.
  void allowTime(Clock::duration time) { deadline = Clock::now() + time; }
  /// Lets so many more bytes be read. After them, the `fault` is `excess`.
  void allowBytes(std::size_t bytes, Status excess);
  /// Waits for something to read, and returns false if nothing came.
  bool fill();
  /// Sends all that has been written, in one piece, and returns whether the client took it.
  bool flush();
  /// Drops what the client still sends. Closing a socket that has unread bytes would reset the
  /// connection, and the client could lose its answer.
  void drain();

  ssize_t read(char *bytes, std::size_t size) override;
  ssize_t write(const char *bytes, std::size_t size) override;
  [[nodiscard]] bool is_readable() const override { return true; }
  [[nodiscard]] bool is_writable() const override { return true; }
  [[nodiscard]] socket_t socket() const override { return descriptor; }
  void get_remote_ip_and_port(std::string & /*ip*/, int & /*port*/) const override {}
  void get_local_ip_and_port(std::string & /*ip*/, int & /*port*/) const override {}

  /// Which limit ended the stream, if one did.
  std::optional<Status> fault;

private:
  /// After a call on the socket has failed, waits until it is worth repeating.
  bool shouldRetry(short event);

  int descriptor;
  Clock::time_point deadline;
  std::size_t allowance = 0;
  Status excess = Status::TooLarge;
  std::array<char, 16384> buffer{};
  std::string_view unread;
  std::string unsent;
};

} // namespace heddle::server
