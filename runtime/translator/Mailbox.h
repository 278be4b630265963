#pragma once

#include "runtime/core/Error.h"
#include "runtime/search/Search.h"
#include "runtime/translator/Files.h"

#include <sys/eventfd.h>

#include <exception>
#include <mutex>
#include <utility>
#include <vector>

namespace heddle::runtime {

/// Carries results from the lanes to a thread that waits in `poll`, for them or for input.
class Mailbox {
public:
  using Results = std::vector<std::pair<std::int64_t, Hypothesis>>;

  Mailbox() : bell(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (!bell)
      throw Error("cannot create an event: too many open files");
  }

  /// Readable while there is something to collect.
  [[nodiscard]] int descriptor() const { return bell.get(); }

  void post(std::int64_t id, const Hypothesis &hypothesis) {
    const std::scoped_lock lock(mutex);
    results.emplace_back(id, hypothesis);
    // One ring stands until the next collection, and a GPU waits while its lane makes system calls.
    if (results.size() == 1)
      eventfd_write(bell.get(), 1);
  }

  void post(std::exception_ptr exception) {
    const std::scoped_lock lock(mutex);
    failure = std::move(exception);
    eventfd_write(bell.get(), 1);
  }

  /// Never waits. Throws the failure that was posted, if any.
  Results collect() {
    const std::scoped_lock lock(mutex);
    eventfd_t rings = 0;
    eventfd_read(bell.get(), &rings);
    if (failure)
      std::rethrow_exception(failure);
    return std::exchange(results, {});
  }

private:
  Descriptor bell;
  std::mutex mutex;
  Results results;
  std::exception_ptr failure;
};

} // namespace heddle::runtime
