#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <string>

namespace heddle::server {

/// Limits the memory of bodies that must be read before it is known whether their senders may use
/// the server. If it refused newcomers when it was full, anyone could shut out the rest by filling
/// it and waiting. So it evicts the oldest body of the address that holds the most bytes.
class Lobby {
public:
  /// One body's place. Its bytes are given back when this ends.
  class Seat {
  public:
    /// `onEviction` is called at most once, on any thread, and must not use the lobby.
    Seat(Lobby &lobby, std::string client, std::function<void()> onEviction);
    ~Seat();
    Seat(const Seat &) = delete;
    Seat &operator=(const Seat &) = delete;

    /// Holds `size` bytes from now on, unless it has been evicted or is by this.
    void resize(std::size_t size);
    [[nodiscard]] bool isEvicted() const;

  private:
    friend class Lobby;

    Lobby &lobby;
    std::string client;
    std::function<void()> onEviction;
    std::size_t bytes = 0;
    bool evicted = false;
  };

  explicit Lobby(std::size_t limit) : limit(limit) {}

private:
  void evictOne();

  const std::size_t limit;
  /// It guards the seats' members too.
  std::mutex mutex;
  /// In order of arrival.
  std::list<Seat *> seats;
  std::size_t used = 0;
};

} // namespace heddle::server
