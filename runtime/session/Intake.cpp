#include "runtime/session/Intake.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace heddle::runtime {

Intake::Intake(LineSource &source, std::function<void()> onArrival)
    : source(source), onArrival(std::move(onArrival)) {
  if (source.mayWait())
    reader.emplace([this] { readAhead(); });
}

Intake::~Intake() {
  const std::scoped_lock lock(mutex);
  stop.request_stop();
  taken.notify_one();
}

std::optional<Line> Intake::take() {
  while (lines.empty())
    if (hasEnded || !refill())
      return std::nullopt;
  Line line = std::move(lines.front());
  lines.pop_front();
  return line;
}

/// Takes the result of one read, and returns whether there was one.
bool Intake::refill() {
  Read read;
  if (reader) {
    const std::scoped_lock lock(mutex);
    if (!arrived && failure)
      std::rethrow_exception(failure);
    if (!arrived)
      return false;
    read = *std::exchange(arrived, std::nullopt);
    taken.notify_one();
  } else {
    read = source.read(stop.get_token());
  }
  hasEnded = !read;
  if (read)
    std::ranges::move(*read, std::back_inserter(lines));
  return true;
}

void Intake::readAhead() noexcept {
  try {
    for (bool goesOn = true; goesOn;) {
      Read read = source.read(stop.get_token());
      std::unique_lock lock(mutex);
      taken.wait(lock, [&] { return !arrived || stop.stop_requested(); });
      goesOn = read && !stop.stop_requested();
      arrived.emplace(std::move(read));
      lock.unlock();
      onArrival();
    }
  } catch (...) {
    std::unique_lock lock(mutex);
    failure = std::current_exception();
    lock.unlock();
    onArrival();
  }
}

} // namespace heddle::runtime
