// The OpenCL device on whatever platform is installed, such as PoCL.

#include "runtime/exec/OpenDevice.h"
#include "runtime/support/Error.h"

#include <gmock/gmock.h>

#include <array>
#include <numeric>

namespace heddle::runtime {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// One alignment unit of int.
constexpr int width = HEDDLE_BUFFER_ALIGNMENT / sizeof(int);
constexpr int group = 32;

/// Reverses each work group's part of `in`, through local memory, and scales it.
constexpr const char *source = R"(
  __kernel void reverse(__global const int *in, int scale, __global int *out, __local int *shared) {
    shared[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = scale * shared[get_local_size(0) - 1 - get_local_id(0)];
  })";

int reverse(heddle_context *context, heddle_address in, int scale, heddle_address out,
            const char *code = source) {
  const std::array<heddle_argument, 3> arguments{
      {{.scalar = nullptr, .buffer = in, .size = HEDDLE_BUFFER_ALIGNMENT},
       {.scalar = &scale, .buffer = 0, .size = sizeof scale},
       {.scalar = nullptr, .buffer = out, .size = HEDDLE_BUFFER_ALIGNMENT}}};
  const heddle_launch launch{.code = code,
                             .entry = "reverse",
                             .blocks = {width / group, 1, 1},
                             .threads = {group, 1, 1},
                             .shared_bytes = group * sizeof(int),
                             .argument_count = arguments.size(),
                             .arguments = arguments.data()};
  return context->launch(context, &launch);
}

class OpenCl : public testing::Test {
protected:
  void SetUp() override {
    std::iota(weights.begin(), weights.end(), 0);
    program.weights = {.data = reinterpret_cast<const std::uint8_t *>(weights.data()),
                       .size = sizeof weights};
    heddle_variant variant{};
    variant.isa = "opencl";
    try {
      device = openDevice(program, variant, 1);
    } catch (const Error &error) {
      if (!std::string_view(error.what()).starts_with("no OpenCL"))
        throw;
      GTEST_SKIP() << error.what();
    }
  }

  std::array<int, 2 * width> weights{};
  heddle_program program{};
  std::unique_ptr<Device> device;
};

TEST_F(OpenCl, RunsKernelsInOrderOnPartsOfBuffers) {
  const Buffer pool = device->allocate(3 * HEDDLE_BUFFER_ALIGNMENT, Device::Use::Dense);
  std::vector<int> found(3 * width, -1);
  device->upload(pool.address(), std::as_bytes(std::span(found)));
  heddle_call call{};
  call.weights = device->weights();
  call.pools[0] = pool.address();
  device->run(
      [](heddle_context *context, const heddle_call *call) {
        constexpr heddle_address unit = HEDDLE_BUFFER_ALIGNMENT;
        reverse(context, call->weights + unit, 2, call->pools[0] + (2 * unit));
        return reverse(context, call->pools[0] + (2 * unit), 3, call->pools[0] + unit);
      },
      call);
  const auto bytes = std::as_writable_bytes(std::span(found));
  std::ranges::fill(found, 0);
  device->beginDownload(bytes.first(12), pool.address());
  device->download(bytes.subspan(12), pool.address() + 12);

  for (int i = 0; i < width; ++i) {
    EXPECT_EQ(found[i], -1);
    EXPECT_EQ(found[width + i], 6 * (width + i));
    EXPECT_EQ(found[(2 * width) + i], 2 * (width + (i ^ (group - 1))));
  }
  EXPECT_EQ(device->gpuStatus()->uploadedBytes, sizeof weights + bytes.size());
  EXPECT_EQ(device->gpuStatus()->downloadedBytes, bytes.size());
}

TEST_F(OpenCl, AccountsForMemory) {
  const std::size_t free = device->gpuStatus()->freeBytes;
  heddle_address stale = 0;
  {
    const Buffer buffer = device->allocate(1000, Device::Use::Dense);
    stale = buffer.address();
    EXPECT_EQ(device->gpuStatus()->freeBytes, free - 1000);
  }
  EXPECT_EQ(device->gpuStatus()->freeBytes, free);
  EXPECT_THROW(device->upload(stale, std::as_bytes(std::span(weights))), Error);
  EXPECT_THAT([&] { device->allocate(std::size_t{1} << 50, Device::Use::Sparse); },
              ThrowsMessage<Error>(HasSubstr("1073741824 MiB more are wanted")));
}

TEST_F(OpenCl, ReportsTheCompilersLog) {
  const auto garbled = [](heddle_context *context, const heddle_call *) {
    return reverse(context, 0, 0, 0, "__kernel void reverse() { undeclared = 1; }");
  };
  EXPECT_THAT([&] { device->run(garbled, {}); }, ThrowsMessage<Error>(HasSubstr("undeclared")));
}

TEST(OpenClDriver, SaysWhenItIsMissing) {
  EXPECT_THAT([] { openOpenClDevice({}, "libabsent.so.1"); },
              ThrowsMessage<Error>(HasSubstr("no OpenCL driver (libabsent.so.1")));
}

} // namespace
} // namespace heddle::runtime
