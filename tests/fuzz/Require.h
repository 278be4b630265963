#pragma once

#include <stdexcept>

namespace heddle::properties {

/// An exception fails a test and, uncaught, is a crash to libFuzzer.
inline void require(bool holds, const char *property) {
  if (!holds)
    throw std::logic_error(property);
}

} // namespace heddle::properties
