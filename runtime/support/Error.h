#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace heddle {

/// A failure to report to the user. The message names the cause and needs no further context.
class Error : public std::runtime_error {
public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args &&...args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

} // namespace heddle
