#pragma once

#include "runtime/tools/server/http/Http.h"

#include <deque>
#include <memory>
#include <mutex>

namespace heddle::server {

/// Translated files that wait to be fetched. They are only ever in memory, so no path leads to
/// them, and none outlives the server. Any threads may use this at once.
class Downloads {
public:
  struct File {
    std::string name, bytes;
  };

  Downloads(Clock::duration lifetime, std::size_t capacity)
      : lifetime(lifetime), capacity(capacity) {}

  /// Throws Refusal if the store is full. That is asked before the work of translating, and no file
  /// is ever dropped to make room.
  void checkRoom();
  /// Returns the file's key, which cannot be guessed, and ends in its name.
  std::string add(File file);
  /// Null if there is no such key, or its time is up.
  std::shared_ptr<const File> find(const std::string &key);
  void dropExpired();

private:
  const Clock::duration lifetime;
  const std::size_t capacity;

  std::mutex mutex;
  std::map<std::string, std::shared_ptr<const File>> files;
  /// Their keys, with the first to expire first.
  std::deque<std::pair<Clock::time_point, std::string>> expiries;
  std::size_t used = 0;
};

} // namespace heddle::server
