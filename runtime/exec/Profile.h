#pragma once

#include "runtime/exec/Device.h"
#include "runtime/exec/Table.h"

#include <array>
#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace heddle::runtime {

/// Where the time went: to each kernel, and to the runtime's own activities. Any thread may add.
class Profile {
public:
  struct Entry {
    std::int64_t calls = 0;
    double seconds = 0, operations = 0, bytes = 0;

    Entry &operator+=(const Entry &more);
  };

  /// `betweenCalls` names what a thread that runs the model does when it is not in a kernel.
  explicit Profile(std::string_view betweenCalls) : betweenCalls(betweenCalls) {}

  void add(const heddle_kernel &kernel, const Entry &call);
  /// `activity` must outlive the profile.
  void add(std::string_view activity, double seconds);

  [[nodiscard]] Entry total() const;
  /// A line for each kernel and activity, slowest first. Seconds are summed over the threads that
  /// call kernels, not over those that help them.
  [[nodiscard]] std::string table() const;

  const std::string_view betweenCalls;

private:
  mutable std::mutex mutex;
  std::map<const heddle_kernel *, Entry> kernels;
  std::map<std::string_view, double> activities;
};

/// Charges one thread's time to a profile, a stretch at a time. Without a profile it does nothing.
class Stopwatch {
public:
  explicit Stopwatch(Profile *profile) : profile(profile) {}

  /// Ends a stretch that was spent on `activity`.
  void lap(std::string_view activity);
  /// Ends one that was spent between calls of the model.
  void lap();
  /// Ends a stretch that is not to be counted, and returns its seconds.
  double restart();
  /// Does `work`, of which nothing is counted.
  void exclude(const std::function<void()> &work);

protected:
  Profile *profile;

private:
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

/// A stopwatch that generated code stops after each kernel.
class KernelTimer : public Stopwatch, private heddle_observer {
public:
  KernelTimer(Profile *profile, Device &device);

  /// For a call that is about to be made; null if there is no profile.
  heddle_observer *observer();
  /// Tells it how many keys the rows of the coming call have.
  void count(heddle_domain side, const Table &table);

private:
  static int onKernel(heddle_observer *self, const heddle_kernel *kernel, const heddle_call *call);

  Device &device;
  /// What is downloaded to wait for a GPU.
  Buffer fence;
  /// Pairs of a query and a key, by the side of each, without and with the causal mask.
  std::array<std::array<std::array<std::int64_t, 2>, HEDDLE_SIDES>, HEDDLE_SIDES> pairs{};
};

} // namespace heddle::runtime
