#pragma once

#include "runtime/support/Error.h"

#include <cstdint>
#include <string_view>

namespace heddle {

/// Reads a binary file from front to back. Throws Error rather than go past its end.
class Bytes {
public:
  explicit Bytes(std::string_view bytes, uint64_t start = 0) : rest(bytes) { take(start); }

  std::string_view take(uint64_t count) {
    if (count > rest.size())
      throw Error("it is truncated or corrupt: {} bytes are needed where {} are left", count,
                  rest.size());
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
  }

  /// A little-endian number.
  template <class T>
  T number() {
    T value;
    take(sizeof value).copy(reinterpret_cast<char *>(&value), sizeof value);
    return value;
  }

  /// Without its line feed.
  std::string_view line() {
    const std::string_view text = take(std::min(rest.find('\n'), rest.size()));
    take(1);
    return text;
  }

  bool empty() const { return rest.empty(); }

private:
  std::string_view rest;
};

} // namespace heddle
