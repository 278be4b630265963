#include "runtime/exec/ThreadPool.h"

#include "runtime/exec/Thread.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace heddle::runtime {
namespace {

/// Longer than the gap between two kernels or two steps, and several times the cost of a wake-up.
constexpr std::chrono::microseconds spinTime{200};
/// A microsecond or two between looks at the clock.
constexpr int spinsPerRound = 64;

void relax() {
#ifdef __x86_64__
  _mm_pause();
#else
  asm volatile("isb");
#endif
}

} // namespace

void ThreadPool::Share::deal(int begin, int end) {
  range.store({.begin = begin, .end = end}, std::memory_order_release);
}

std::optional<ThreadPool::Share::Range> ThreadPool::Share::take(End end) {
  Range seen = range.load(std::memory_order_relaxed);
  while (seen.begin < seen.end) {
    // Taking costs as much as a short row, so take many at first and single ones towards the end.
    const int count = std::max((seen.end - seen.begin) / 4, 1);
    const int cut = end == End::Front ? seen.begin + count : seen.end - count;
    const Range front = {.begin = seen.begin, .end = cut}, back = {.begin = cut, .end = seen.end};
    const Range rest = end == End::Front ? back : front;
    if (range.compare_exchange_weak(seen, rest, std::memory_order_acquire,
                                    std::memory_order_relaxed))
      return end == End::Front ? front : back;
  }
  return std::nullopt;
}

template <class Condition>
void ThreadPool::Bell::await(Manner manner, Condition holds) {
  if (holds())
    return;
  using Clock = std::chrono::steady_clock;
  for (const auto deadline = Clock::now() + spinTime; Clock::now() < deadline;) {
    for (int spin = 0; spin < spinsPerRound; ++spin) {
      if (holds())
        return;
      relax();
    }
    if (manner == Manner::YieldCore)
      std::this_thread::yield();
  }
  // The count and the condition are sequentially consistent, so either `ring` sees this sleeper
  // or the sleeper sees the condition.
  std::unique_lock lock(mutex);
  ++sleepers;
  rung.wait(lock, holds);
  --sleepers;
}

void ThreadPool::Bell::ring() {
  if (sleepers == 0)
    return;
  const std::scoped_lock lock(mutex);
  rung.notify_all();
}

ThreadPool::ThreadPool(int threads) : inUse(std::max(threads, 1)), shares(inUse) {
  try {
    for (int self = 1; self < size(); ++self)
      workers.emplace_back([this, self] { serve(self); });
  } catch (...) {
    stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  stopping = true;
  forked.ring();
  recalled.ring();
  workers.clear();
}

void ThreadPool::use(int threads) {
  if (inUse.exchange(threads) < threads)
    recalled.ring();
}

int ThreadPool::parallelFor(heddle_context *context, heddle_loop_body task, int first, int count,
                            std::uint8_t *closure) {
  loop = {.context = context, .task = task, .closure = closure};
  status.store(0, std::memory_order_relaxed);
  unfinished.store(std::max(count, 0), std::memory_order_relaxed);
  // Rounding up gives the caller, who starts first, the odd index.
  const int threads = inUse.load(std::memory_order_relaxed);
  const auto boundary = [&](std::int64_t thread) {
    return first + static_cast<int>(((count * thread) + threads - 1) / threads);
  };
  for (int thread = 0; thread < threads; ++thread)
    shares[thread].deal(boundary(thread), boundary(thread + 1));
  ++generation;
  forked.ring();

  work(0);
  // Yielding here would hand a busy neighbour a whole time slice for every kernel.
  joined.await(Bell::Manner::KeepCore, [&] { return unfinished == 0; });
  return status.load(std::memory_order_relaxed);
}

void ThreadPool::serve(int self) {
  const FlushDenormals flush;
  for (unsigned seen = 0; !stopping;) {
    forked.await(Bell::Manner::YieldCore, [&] { return generation != seen || stopping; });
    recalled.await(Bell::Manner::YieldCore, [&] { return self < inUse || stopping; });
    seen = generation;
    work(self);
  }
}

void ThreadPool::work(int self) {
  // A worker may arrive here late, during a later loop. That is harmless: it reads `loop` only
  // while it holds an index, and until it has counted that index the loop cannot end.
  int done = 0;
  for (int step = 0; step < size(); ++step) {
    Share &share = shares[(self + step) % size()];
    while (const auto taken = share.take(step == 0 ? Share::End::Front : Share::End::Back)) {
      for (int index = taken->begin; index < taken->end; ++index)
        if (const int result = loop.task(loop.context, index, loop.closure); result != 0)
          status.store(result, std::memory_order_relaxed);
      done += taken->end - taken->begin;
    }
  }
  if (done > 0 && unfinished.fetch_sub(done) == done)
    joined.ring();
}

} // namespace heddle::runtime
