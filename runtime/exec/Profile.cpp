#include "runtime/exec/Profile.h"

#include <algorithm>
#include <cstring>

namespace heddle::runtime {

Profile::Entry &Profile::Entry::operator+=(const Entry &more) {
  calls += more.calls;
  seconds += more.seconds;
  operations += more.operations;
  bytes += more.bytes;
  return *this;
}

void Profile::add(const heddle_kernel &kernel, const Entry &call) {
  const std::scoped_lock lock(mutex);
  kernels[&kernel] += call;
}

void Profile::add(std::string_view activity, double seconds) {
  const std::scoped_lock lock(mutex);
  activities[activity] += seconds;
}

Profile::Entry Profile::total() const {
  const std::scoped_lock lock(mutex);
  Entry total;
  for (const auto &[kernel, entry] : kernels)
    total += entry;
  for (const auto &[activity, seconds] : activities)
    total.seconds += seconds;
  return total;
}

std::string Profile::table() const {
  const Entry all = total();
  const auto line = [&](const Entry &entry, const std::string &what) {
    const auto rate = [&](double amount) {
      return amount > 0 ? fmt::format("{:.1f}", amount / entry.seconds / 1e9) : "";
    };
    return fmt::format("{:9.3f} {:5.1f}% {:>9} {:>9} {:>7}  {}\n", entry.seconds,
                       all.seconds > 0 ? 100 * entry.seconds / all.seconds : 100,
                       entry.calls > 0 ? std::to_string(entry.calls) : "", rate(entry.operations),
                       rate(entry.bytes), what);
  };
  const auto columns = [](const char *work, const char *source, const char *kernel) {
    return fmt::format("{:<26} {:<22} {}", work, source, kernel);
  };

  const std::scoped_lock lock(mutex);
  std::multimap<double, std::string, std::greater<>> lines;
  for (const auto &[kernel, entry] : kernels)
    lines.emplace(entry.seconds,
                  line(entry, columns(kernel->summary, kernel->source, kernel->name)));
  for (const auto &[activity, seconds] : activities)
    lines.emplace(seconds, line({.seconds = seconds}, fmt::format("({})", activity)));

  std::string text =
      "  seconds  share     calls     GOP/s    GB/s  " + columns("work", "source", "kernel") + "\n";
  for (const auto &[seconds, each] : lines)
    text += each;
  return text + line(all, "in all");
}

void Stopwatch::lap(std::string_view activity) {
  if (profile != nullptr)
    profile->add(activity, restart());
}

void Stopwatch::lap() {
  if (profile != nullptr)
    lap(profile->betweenCalls);
}

double Stopwatch::restart() {
  const auto now = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(now - std::exchange(start, now)).count();
}

void Stopwatch::exclude(const std::function<void()> &work) {
  lap();
  Profile *const own = std::exchange(profile, nullptr);
  work();
  profile = own;
  restart();
}

KernelTimer::KernelTimer(Profile *profile, Device &device)
    : Stopwatch(profile), heddle_observer{onKernel}, device(device) {
  if (profile != nullptr && device.gpuStatus())
    fence = device.allocate(1, Device::Use::Dense);
}

heddle_observer *KernelTimer::observer() {
  lap();
  return profile != nullptr ? this : nullptr;
}

void KernelTimer::count(heddle_domain side, const Table &table) {
  if (profile == nullptr)
    return;
  pairs[side] = {};
  for (int index = 0; index < table.rows(); ++index) {
    heddle_row row;
    std::memcpy(&row, &table.bytes()[index * sizeof row], sizeof row);
    for (int keys = 0; keys < HEDDLE_SIDES; ++keys) {
      pairs[side][keys][0] += row.keys[keys].count;
      pairs[side][keys][1] += std::min(row.keys[keys].count, row.position + 1);
    }
  }
  lap();
}

int KernelTimer::onKernel(heddle_observer *self, const heddle_kernel *kernel,
                          const heddle_call *call) try {
  auto &timer = static_cast<KernelTimer &>(*self);
  if (std::byte byte{}; timer.fence.size() > 0)
    timer.device.download({&byte, 1}, timer.fence.address());

  const std::int64_t rows = kernel->rows < 0 ? 0 : call->rows[kernel->rows];
  const std::int64_t keys =
      kernel->keys < 0 ? 0 : timer.pairs[kernel->rows][kernel->keys][kernel->causal];
  const auto amount = [&](const heddle_cost &cost) {
    return static_cast<double>(cost.fixed + (cost.per_row * rows) + (cost.per_key * keys));
  };
  timer.profile->add(*kernel, {.calls = 1,
                               .seconds = timer.restart(),
                               .operations = amount(kernel->operations),
                               .bytes = amount(kernel->bytes)});
  return 0;
} catch (const std::exception &) {
  return -1; // Nothing may unwind through generated code.
}

} // namespace heddle::runtime
