#include "runtime/api/Status.h"

#include "runtime/session/Session.h"

#include <algorithm>
#include <new>
#include <system_error>

namespace heddle::api {

void copyMessage(std::string_view message, std::span<char> to) noexcept {
  if (to.empty())
    return;
  std::size_t size = std::min(message.size(), to.size() - 1);
  while (size > 0 && size < message.size() && (message[size] & 0xc0) == 0x80)
    --size;
  to[message.copy(to.data(), size)] = '\0';
}

heddle_status reportException(std::span<char> message) noexcept {
  const auto report = [&](heddle_status status, const char *text) {
    copyMessage(text, message);
    return status;
  };
  try {
    throw;
  } catch (const Failure &error) {
    return report(error.status, error.what());
  } catch (const runtime::InvalidArgument &error) {
    return report(HEDDLE_INVALID_ARGUMENT, error.what());
  } catch (const runtime::Cancelled &error) {
    return report(HEDDLE_CANCELLED, error.what());
  } catch (const runtime::OutOfMemory &error) {
    return report(HEDDLE_OUT_OF_MEMORY, error.what());
  } catch (const std::bad_alloc &) {
    return report(HEDDLE_OUT_OF_MEMORY, "out of memory");
  } catch (const std::system_error &error) {
    if (error.code() == std::errc::resource_unavailable_try_again)
      return report(HEDDLE_OUT_OF_MEMORY, "cannot start a thread");
    return report(HEDDLE_FAILED, error.what());
  } catch (const std::exception &error) {
    // The tokenizer's trie turns one exception into another, of a private type.
    if (std::string_view(error.what()).ends_with("std::bad_alloc"))
      return report(HEDDLE_OUT_OF_MEMORY, "out of memory");
    return report(HEDDLE_FAILED, error.what());
  } catch (...) {
    return report(HEDDLE_FAILED, "an unknown exception");
  }
}

} // namespace heddle::api
