// heddle-ceiling: what one core of this machine can do at best, as JSON. Products are timed on
// operands that are already in registers, so no real kernel can pass them.
#include <fmt/format.h>

#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

/// Billions of `amount` a second, in the best of many short runs.
template <class Work>
double bestRate(double amount, const Work &work) {
  double best = 0;
  for (int run = 0; run < 100; run++) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    best = std::max(best, amount / time.count() / 1e9);
  }
  return best;
}

// `step` adds `products` products to the register \r. Twelve such sums hide its latency.
#define HEDDLE_PRODUCT_RATE(products, step)                                                        \
  bestRate(2.0 * (products) * 12 * 100000, [] {                                                    \
    asm volatile("vzeroall; mov $100000, %%ecx; 1: .irp r,0,1,2,3,4,5,6,7,8,9,10,11;" step         \
                 "; .endr; dec %%ecx; jnz 1b; vzeroupper" ::                                       \
                     : "ecx", "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6",        \
                       "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14",        \
                       "xmm15");                                                                   \
  })

struct Rates {
  double f32, int16, int8;
};

Rates avx2Rates() {
  return {HEDDLE_PRODUCT_RATE(8, "vfmadd231ps %%ymm14, %%ymm15, %%ymm\\r"),
          HEDDLE_PRODUCT_RATE(16, "vpmaddwd %%ymm14, %%ymm15, %%ymm13;"
                                  "vpaddd %%ymm13, %%ymm\\r, %%ymm\\r"),
          HEDDLE_PRODUCT_RATE(64, "vpmaddubsw %%ymm14, %%ymm15, %%ymm13;"
                                  "vpmaddubsw %%ymm15, %%ymm14, %%ymm12;"
                                  "vpaddw %%ymm12, %%ymm13, %%ymm13;"
                                  "vpmaddwd %%ymm14, %%ymm13, %%ymm13;"
                                  "vpaddd %%ymm13, %%ymm\\r, %%ymm\\r")};
}

Rates avx512Rates() {
  return {HEDDLE_PRODUCT_RATE(16, "vfmadd231ps %%zmm14, %%zmm15, %%zmm\\r"),
          HEDDLE_PRODUCT_RATE(32, "vpdpwssd %%zmm14, %%zmm15, %%zmm\\r"),
          HEDDLE_PRODUCT_RATE(64, "vpdpbusd %%zmm14, %%zmm15, %%zmm\\r")};
}

/// Reads about as much as a small model's weights, from huge pages, in four streams.
double memoryRate() {
  constexpr size_t bytes = size_t{40} << 20, hugePage = size_t{2} << 20, streams = 4, line = 64;
  auto *memory = static_cast<char *>(std::aligned_alloc(hugePage, bytes));
  madvise(memory, bytes, MADV_HUGEPAGE);
  std::memset(memory, 1, bytes);
  const volatile char *read = memory;
  const double rate = bestRate(bytes, [&] {
    for (size_t offset = 0; offset < bytes / streams; offset += line)
      for (size_t stream = 0; stream < streams; stream++)
        (void)read[(stream * (bytes / streams)) + offset];
  });
  std::free(memory);
  return rate;
}

} // namespace

int main() {
  if (!__builtin_cpu_supports("avx2")) {
    fmt::print(stderr, "heddle-ceiling: needs AVX2\n");
    return 1;
  }
  const char *forced = std::getenv("HEDDLE_ISA");
  const bool wide = __builtin_cpu_supports("avx512vnni") &&
                    (forced == nullptr || std::string_view(forced) != "avx2");
  const Rates rates = wide ? avx512Rates() : avx2Rates();
  fmt::print(R"({{"f32": {:.0f}, "int16": {:.0f}, "int8": {:.0f}, "memory": {:.1f}}})"
             "\n",
             rates.f32, rates.int16, rates.int8, memoryRate());
  return 0;
}
