#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace heddle::runtime {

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
