#include "runtime/session/Searcher.h"

#include "runtime/search/Batching.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace heddle::runtime {

Searcher::Searcher(const Model &model, int batchSize)
    : model(model), requestedBatchSize(batchSize), bell(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!bell)
    throw std::system_error(errno, std::generic_category(), "cannot create an event");
}

void Searcher::configure(const SearchOptions &options) {
  if (scheduler && options == search)
    return;
  // First, since a GPU's batch is fitted to the memory that is free.
  abandon();
  search = options;
  batch = batchFor(model.device, requestedBatchSize, search.beamSize);
  const auto onResult = [this](std::int64_t id, const Outcome &outcome) {
    const std::scoped_lock lock(mutex);
    outcomes.emplace_back(id, outcome);
    // One ring stands until the next collection, and a GPU waits while its lane makes system calls.
    if (outcomes.size() == 1)
      wake();
  };
  const auto onFailure = [this](std::exception_ptr exception) {
    const std::scoped_lock lock(mutex);
    failure = std::move(exception);
    wake();
  };
  scheduler.emplace(model, search, batch, onResult, onFailure);
}

void Searcher::abandon() noexcept {
  scheduler.reset();
  outcomes.clear();
  failure = nullptr;
  model.device.setBusyLanes(0);
}

void Searcher::submit(std::vector<Request> requests, Scheduler::Turn turn) {
  if (requests.empty())
    return;
  counted.sentences += std::ssize(requests);
  for (const Request &request : requests)
    counted.sourceTokens += std::ssize(request.source);
  scheduler->submit(std::move(requests), turn);
}

bool Searcher::wait(int input) {
  std::array<pollfd, 2> events{{{.fd = bell.get(), .events = POLLIN, .revents = 0},
                                {.fd = input, .events = POLLIN, .revents = 0}}};
  poll(events.data(), events.size(), -1);
  return events[1].revents != 0;
}

void Searcher::wake() noexcept { eventfd_write(bell.get(), 1); }

Searcher::Outcomes Searcher::collect() {
  const std::scoped_lock lock(mutex);
  eventfd_t rings = 0;
  eventfd_read(bell.get(), &rings);
  if (failure)
    std::rethrow_exception(failure);
  for (const auto &[id, outcome] : outcomes)
    counted.outputTokens += std::ssize(outcome.tokens);
  return std::exchange(outcomes, {});
}

} // namespace heddle::runtime
