#include "runtime/exec/CpuDevice.h"
#include "runtime/exec/Isa.h"
#include "runtime/exec/Thread.h"
#include "runtime/exec/ThreadPool.h"
#include "runtime/support/Error.h"
#include "tests/runtime/Scratch.h"

#include <gmock/gmock.h>

#include <array>
#include <bit>
#include <ctime>
#include <latch>
#include <limits>
#include <thread>

namespace heddle::runtime {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <class Body>
// NOLINTNEXTLINE(readability-non-const-parameter): the signature is heddle_loop_body's.
int invoke(heddle_context * /*context*/, int index, std::uint8_t *body) {
  return (*reinterpret_cast<Body *>(body))(index);
}

template <class Body>
int parallelFor(ThreadPool &pool, int first, int count, Body body) {
  return pool.parallelFor(nullptr, invoke<Body>, first, count,
                          reinterpret_cast<std::uint8_t *>(&body));
}

TEST(ThreadPool, RunsEachIndexOnce) {
  for (const int threads : {1, 2, 3, 16}) {
    ThreadPool pool(threads);
    for (int round = 0; round < 5000; ++round) {
      pool.use((round / 50 % threads) + 1);
      std::vector<int> visits(round % 41);
      const int first = (round % 7) - 3;
      ASSERT_EQ(parallelFor(pool, first, round % 41,
                            [&](int index) { return visits.at(index - first)++; }),
                0);
      ASSERT_THAT(visits, Each(1));
    }
  }
}

TEST(ThreadPool, ReturnsAFailureAndThenForgetsIt) {
  ThreadPool pool(3);
  EXPECT_EQ(parallelFor(pool, 0, 50, [](int index) { return index == 40 ? 7 : 0; }), 7);
  EXPECT_EQ(parallelFor(pool, 0, 50, [](int) { return 0; }), 0);
}

TEST(ThreadPool, SleepsWhenIdleAndWakesToTheSameShares) {
  ThreadPool pool(4);
  const auto owners = [&] {
    std::array<std::thread::id, 4> ids;
    std::latch together(4);
    parallelFor(pool, 0, 4, [&](int index) {
      ids.at(index) = std::this_thread::get_id();
      together.arrive_and_wait();
      return 0;
    });
    return ids;
  };
  std::this_thread::sleep_for(50ms);
  const auto first = owners();
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(200ms);
  EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 50);
  EXPECT_EQ(owners(), first);
}

bool flushesDenormals() {
  const volatile float smallest = std::numeric_limits<float>::min();
  const volatile float half = smallest / 2;
  return std::bit_cast<std::uint32_t>(float{half}) == 0;
}

TEST(Governor, GivesWayToACrowdAndComesBackAfterIt) {
  using namespace std::chrono_literals;
  Governor governor(4);
  // The share of calls in ten seconds that use just the cores that are free.
  const auto rightShare = [&](int freeCores) {
    int right = 0;
    for (int call = 0; call < 1000; ++call) {
      right += governor.threads() == freeCores ? 1 : 0;
      governor.record(10ms, governor.threads() > freeCores ? 5ms : 9ms);
    }
    return right / 1000.0;
  };
  EXPECT_EQ(rightShare(4), 1);
  EXPECT_GT(rightShare(2), 0.9);
  EXPECT_GT(rightShare(1), 0.95);
  EXPECT_GT(rightShare(4), 0.5);
  EXPECT_EQ(rightShare(4), 1);
}

TEST(CpuDevice, FlushesDenormalsOnEveryThreadOfACall) {
  CpuDevice device({}, 3);
  device.run(
      [](heddle_context *context, const heddle_call *) {
        std::latch together(3);
        auto body = [&](int) {
          together.arrive_and_wait();
          EXPECT_TRUE(flushesDenormals());
          return 0;
        };
        return context->parallel_for(context, invoke<decltype(body)>, 0, 3,
                                     reinterpret_cast<std::uint8_t *>(&body));
      },
      {});
  EXPECT_FALSE(flushesDenormals());
}

TEST(CpuDevice, CommitsOnlyThePagesThatAreTouched) {
  const auto residentBytes = [] {
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * getpagesize();
  };
  CpuDevice device({}, 1);
  const long before = residentBytes();
  const Buffer buffer = device.allocate(std::size_t{1} << 30, Device::Use::Sparse);
  const std::array bytes{std::byte{1}};
  for (std::size_t offset = 0; offset < buffer.size(); offset += buffer.size() / 64)
    device.upload(buffer.address() + offset, bytes);
  EXPECT_LT(residentBytes() - before, 16 << 20);
  EXPECT_THROW(device.allocate(std::size_t{1} << 60, Device::Use::Dense), Error);
}

TEST(Cores, ReadsTheTightestQuotaOfEitherCgroupVersion) {
  const Scratch root;
  EXPECT_EQ(cgroupQuota(root.path), std::nullopt);
  root.write("proc/self/cgroup", "0::/a/b\n");
  root.write("sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
  EXPECT_EQ(cgroupQuota(root.path), std::nullopt);
  root.write("sys/fs/cgroup/a/cpu.max", "250000 100000\n");
  EXPECT_EQ(cgroupQuota(root.path), 3);

  root.write("proc/self/cgroup", "3:cpuset:/a\n2:cpu,cpuacct:/not/mounted\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cgroupQuota(root.path), std::nullopt);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(cgroupQuota(root.path), 1);
}

#ifdef __x86_64__
TEST(Isa, AgreesWithTheCompilersOwnDetection) {
  EXPECT_EQ(cpuSupports("avx2"), __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"));
  EXPECT_EQ(cpuSupports("avx512vnni"), __builtin_cpu_supports("avx512vnni") != 0);
  EXPECT_FALSE(cpuSupports("neon"));
}

TEST(Isa, ChoosesTheFirstSupportedVariantOrExplains) {
  std::array<heddle_variant, 3> variants{};
  variants[0].isa = "neon";
  variants[1].isa = "avx2";
  variants[2].isa = "sse2";
  heddle_program program{};
  program.version = HEDDLE_PROGRAM_VERSION;
  program.variants = variants.data();
  program.variant_count = variants.size();
  EXPECT_STREQ(chooseVariant(program, "").isa, cpuSupports("avx2") ? "avx2" : "sse2");
  EXPECT_STREQ(chooseVariant(program, "sse2").isa, "sse2");

  const auto expectRefusal = [&](const char *forced, const char *reason) {
    EXPECT_THAT([&] { chooseVariant(program, forced); }, ThrowsMessage<Error>(HasSubstr(reason)));
  };
  expectRefusal("neon", "this CPU does not support");
  expectRefusal("avxvnni", "compiled only for neon, avx2, sse2");
  expectRefusal("mmx", "not an instruction set");
  program.variant_count = 1;
  expectRefusal("", "runs none");
  ++program.version;
  expectRefusal("", "version");
}
#endif

} // namespace
} // namespace heddle::runtime
