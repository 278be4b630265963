#include "runtime/tools/server/http/Lobby.h"

#include <algorithm>
#include <map>
#include <utility>

namespace heddle::server {

Lobby::Seat::Seat(Lobby &lobby, std::string client, std::function<void()> onEviction)
    : lobby(lobby), client(std::move(client)), onEviction(std::move(onEviction)) {
  const std::scoped_lock lock(lobby.mutex);
  lobby.seats.push_back(this);
}

Lobby::Seat::~Seat() {
  const std::scoped_lock lock(lobby.mutex);
  lobby.used -= bytes;
  lobby.seats.remove(this);
}

void Lobby::Seat::resize(std::size_t size) {
  const std::scoped_lock lock(lobby.mutex);
  if (evicted)
    return;
  lobby.used = lobby.used - std::exchange(bytes, size) + size;
  while (lobby.used > lobby.limit)
    lobby.evictOne();
}

bool Lobby::Seat::isEvicted() const {
  const std::scoped_lock lock(lobby.mutex);
  return evicted;
}

void Lobby::evictOne() {
  std::map<std::string_view, std::size_t> held;
  for (const Seat *seat : seats)
    held[seat->client] += seat->bytes;
  // Of equals, this finds the first, which is the oldest.
  Seat &seat = **std::ranges::max_element(
      seats, {}, [&](const Seat *each) { return each->bytes > 0 ? held[each->client] : 0; });
  used -= std::exchange(seat.bytes, 0);
  seat.evicted = true;
  seat.onEviction();
}

} // namespace heddle::server
