// Where exceptions end and statuses begin.
#pragma once

#include "runtime/api/Api.h"
#include "runtime/support/Error.h"

#include <span>

namespace heddle::api {

/// An error that knows its status.
class Failure : public Error {
public:
  template <class... Args>
  Failure(heddle_status status, fmt::format_string<Args...> format, Args &&...args)
      : Error(format, std::forward<Args>(args)...), status(status) {}

  heddle_status status;
};

/// Copies as many whole characters as fit, and a NUL. It allocates nothing, since the message may
/// be that there is no memory.
void copyMessage(std::string_view message, std::span<char> to) noexcept;

/// The status for the exception that is being handled. Its text goes to `message`.
heddle_status reportException(std::span<char> message) noexcept;

} // namespace heddle::api
