#pragma once

#include <exception>

namespace heddle::runtime {

/// Carries an exception around a C library, such as Expat, through which it must not pass. The
/// library's user data is an `Owner`, which derives from this and has a `stopParser()`.
template <class Owner>
class CallbackGuard {
protected:
  /// A callback that calls `method`, unless an earlier one has thrown.
  template <auto method, class... Arguments>
  static void call(void *self, Arguments... arguments) {
    auto &owner = *static_cast<Owner *>(self);
    try {
      if (!owner.failure)
        (owner.*method)(arguments...);
    } catch (...) {
      owner.failure = std::current_exception();
      owner.stopParser();
    }
  }

  /// Throws what a callback threw, if one did.
  void rethrowFailure() const {
    if (failure)
      std::rethrow_exception(failure);
  }

private:
  friend Owner;
  CallbackGuard() = default;

  std::exception_ptr failure;
};

} // namespace heddle::runtime
