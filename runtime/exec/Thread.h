#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace heddle::runtime {

/// A thread that can run kernels, which keep rows and attention scores on the stack. That of a
/// std::thread follows `ulimit -s`, and a library cannot change the default for its whole process.
class Thread {
public:
  /// `work` must not throw. Throws std::system_error if the thread cannot start.
  explicit Thread(std::function<void()> work);
  Thread(Thread &&) noexcept = default;
  Thread &operator=(Thread &&) = delete;
  /// Waits for the work to end.
  ~Thread();

private:
  /// Address space only, until it is touched.
  static constexpr std::size_t stackBytes = std::size_t{64} << 20;

  std::unique_ptr<std::function<void()>> work;
  std::uintptr_t handle = 0;
};

/// Runs `work` on a new Thread, as the caller's stack may be too small for kernels. Waits for it,
/// and throws what it throws.
void runOnOwnStack(const std::function<void()> &work);

/// How many threads can run at once: the CPU affinity, or on Linux a smaller cgroup quota.
int availableCores();
/// With 0, all the cores. Threads beyond them would only take turns.
int threadsFor(int wanted);

/// The tightest CPU quota on this process's cgroup and its ancestors, in cores, rounded up.
/// `root` is the folder that holds proc and sys.
std::optional<int> cgroupQuota(const std::filesystem::path &root = "/");

/// A reading of two clocks, in a unit that the system chooses. One always runs, and the other only
/// while the calling thread has a core.
struct ThreadClocks {
  static ThreadClocks now();
  [[nodiscard]] double shareRunningSince(const ThreadClocks &earlier) const;

  std::uint64_t wall, running;
};

/// While it lives, this thread rounds to nearest, traps nothing and takes denormals for zero.
/// Denormals are slow, and a result must not depend on which thread computed it, or on the mode
/// that the host application left that thread in.
class FlushDenormals {
public:
  FlushDenormals() : saved(mode()) { setMode(flushing); }
  ~FlushDenormals() { setMode(saved); }
  FlushDenormals(const FlushDenormals &) = delete;
  FlushDenormals &operator=(const FlushDenormals &) = delete;

private:
#ifdef __x86_64__
  using Mode = std::uint32_t;
  static constexpr Mode flushing = 0x9fc0; // MXCSR: FTZ, every exception's mask, DAZ.
  static Mode mode() { return _mm_getcsr(); }
  static void setMode(Mode value) { _mm_setcsr(value); }
#elif defined(__wasm__)
  // WebAssembly has only one mode.
  using Mode = bool;
  static constexpr Mode flushing = false;
  static Mode mode() { return flushing; }
  static void setMode(Mode /*value*/) {}
#else
  using Mode = std::uint64_t;
  static constexpr Mode flushing = Mode{1} << 24; // FPCR: FZ.
  static Mode mode() {
    Mode value = 0;
    asm volatile("mrs %0, fpcr" : "=r"(value));
    return value;
  }
  static void setMode(Mode value) { asm volatile("msr fpcr, %0" : : "r"(value)); }
#endif

  Mode saved;
};

} // namespace heddle::runtime
