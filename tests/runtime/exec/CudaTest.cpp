// The CUDA device against a fake driver, whose kernels are the fake program's functions.

#include "runtime/exec/Isa.h"
#include "runtime/exec/OpenDevice.h"
#include "runtime/search/Scheduler.h"
#include "runtime/support/Error.h"
#include "tests/runtime/exec/FakeCuda.h"
#include "tests/runtime/search/NaiveSearch.h"

#include <gmock/gmock.h>

#include <latch>
#include <limits>
#include <numeric>
#include <set>

namespace heddle::runtime {
namespace {

using fake::cuda;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

int launchOnHost(heddle_context *context, heddle_function function, heddle_call call,
                 const char *code = fake::ptx) {
  // A graph is replayed on tables of any size.
  std::ranges::fill(call.table_sizes, std::numeric_limits<int>::max());
  const std::array<heddle_argument, 3> arguments{
      {{.scalar = static_cast<const void *>(&function), .buffer = 0, .size = sizeof function},
       {.scalar = context, .buffer = 0, .size = sizeof *context},
       {.scalar = &call, .buffer = 0, .size = sizeof call}}};
  const heddle_launch launch{.code = code,
                             .entry = "kernel",
                             .blocks = {call.rows[HEDDLE_SOURCE] + call.rows[HEDDLE_TARGET], 1, 1},
                             .threads = {1, 1, 1},
                             .shared_bytes = 100 << 10,
                             .argument_count = arguments.size(),
                             .arguments = arguments.data()};
  return context->launch(context, &launch);
}

template <heddle_function heddle_variant::*member>
int onGpu(heddle_context *context, const heddle_call *call) {
  return launchOnHost(context, fake::variants[0].*member, *call);
}

class Cuda : public testing::Test {
protected:
  Cuda() {
    cuda = {};
    program.variants = &variant;
    program.variant_count = 1;
  }
  void TearDown() override { EXPECT_EQ(cuda.objects, 0); }

  std::unique_ptr<Device> open(int threads = 1) {
    return openCudaDevice(program, threads, HEDDLE_FAKE_CUDA);
  }
  Model on(Device &device) const {
    return {.program = program, .variant = chooseVariant(program, ""), .device = device};
  }

  fake::Weights weights{20};
  heddle_program program = fake::program(weights);
  heddle_variant variant{.isa = "cuda",
                         .encode = onGpu<&heddle_variant::encode>,
                         .step = onGpu<&heddle_variant::step>,
                         .forward = onGpu<&heddle_variant::forward>,
                         .prepare = nullptr,
                         .evaluate = nullptr,
                         .gradient = nullptr,
                         .update = nullptr,
                         .prefill = nullptr,
                         .attend = nullptr};
};

TEST_F(Cuda, TwoLanesAgreeWithNaiveSearch) {
  const auto sources = fake::randomSources(300);
  std::vector<Hypothesis> results(sources.size());
  std::latch done(std::ssize(sources));
  const auto device = open(2);
  ASSERT_NE(&device->lane(0), &device->lane(1));
  Scheduler scheduler(
      on(*device), {.beamSize = 3}, batchFor(*device, 50),
      [&](std::int64_t id, const Hypothesis &found) {
        results[id] = found;
        done.count_down();
      },
      [](const std::exception_ptr &failure) { std::rethrow_exception(failure); });
  for (int id = 0; id < std::ssize(sources); ++id)
    scheduler.submit({{.id = id, .source = sources[id]}});
  done.wait();
  for (std::size_t id = 0; id < sources.size(); ++id) {
    const Hypothesis expected = fake::naiveSearch(20, sources[id], {.beamSize = 3});
    EXPECT_EQ(results[id].tokens, expected.tokens) << "sentence " << id;
    EXPECT_EQ(results[id].score, expected.score) << "sentence " << id;
  }
  EXPECT_EQ(cuda.modulesLoaded, 1);
}

TEST_F(Cuda, AStepIsOneGraphAndOneWait) {
  const auto device = open();
  Engine engine(on(*device), {}, batchFor(*device, 40));
  EXPECT_EQ(cuda.modulesLoaded, 1);
  const fake::Cuda before = cuda;
  const auto sources = fake::randomSources(600);
  int steps = 0;
  for (int next = 0; next < std::ssize(sources) || engine.size() > 0; ++steps) {
    while (next < std::ssize(sources) && engine.tryAdd(next, sources[next]))
      ++next;
    engine.step([](std::int64_t, const Hypothesis &) {});
  }
  EXPECT_EQ(cuda.waits - before.waits, steps);
  EXPECT_EQ(cuda.allocations, before.allocations);
  EXPECT_GT(cuda.graphLaunches, steps * 3 / 4);
  EXPECT_LT(cuda.graphsMade, steps / 8);
}

TEST_F(Cuda, RoundsRowsToFewSizesAndKeepsFewGraphs) {
  const auto device = open();
  std::set<int> sizes;
  for (int rows = 1; rows <= 4096; ++rows) {
    const int rounded = *sizes.insert(device->stepRows(rows)).first;
    ASSERT_THAT(rounded, AllOf(testing::Ge(rows), testing::Le(rows + (rows / 8))));
  }
  EXPECT_LE(sizes.size(), 80);

  const auto idle = [](heddle_context *context, const heddle_call *call) {
    return launchOnHost(context, [](heddle_context *, const heddle_call *) { return 0; }, *call);
  };
  heddle_call call{};
  for (int i = 0; i < 1000; ++i) {
    call.rows[HEDDLE_TARGET] = i / 2;
    device->runRecurring(idle, call);
  }
  EXPECT_EQ(cuda.graphsMade, 500);
  EXPECT_LT(cuda.objects, 150);
}

TEST_F(Cuda, CopiesMoreThanItStagesAndCountsIt) {
  const auto device = open();
  std::vector<int> numbers(3'000'001);
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto bytes = std::as_bytes(std::span(numbers));
  const Buffer buffer = device->allocate(bytes.size(), Device::Use::Dense);
  device->upload(buffer.address(), bytes);
  std::vector<int> back(numbers.size());
  const auto to = std::as_writable_bytes(std::span(back));
  device->beginDownload(to.first(100), buffer.address());
  device->download(to.subspan(100), buffer.address() + 100);
  EXPECT_TRUE(back == numbers);
  EXPECT_EQ(device->gpuStatus()->uploadedBytes, sizeof weights + bytes.size());
  EXPECT_EQ(device->gpuStatus()->downloadedBytes, bytes.size());
}

TEST_F(Cuda, FitsTheCachesToTheMemoryAndToTheIndices) {
  program.row_bytes[HEDDLE_SOURCE_CACHE] = program.row_bytes[HEDDLE_TARGET_CACHE] = 8 << 10;
  const auto device = open(2);
  EXPECT_NO_THROW(Scheduler(on(*device), {}, batchFor(*device), {}, {}));
  cuda.freeBytes = std::size_t{1} << 40;
  EXPECT_LT(batchFor(*device).cacheBytes, std::int64_t{1} << 32);
}

TEST_F(Cuda, SaysWhatIsMissing) {
  EXPECT_THAT([&] { openCudaDevice(program, 1, "libabsent.so.1"); },
              ThrowsMessage<Error>(AllOf(HasSubstr("no CUDA driver"), HasSubstr("libabsent"))));
  EXPECT_THAT([&] { openCudaDevice(program, 1, "libm.so.6"); },
              ThrowsMessage<Error>(HasSubstr("driver is too old: it has no cuInit")));
  const auto expectRefusal = [&](const fake::Cuda &machine, const char *reason) {
    cuda = machine;
    EXPECT_THAT([&] { open()->allocate(5 << 20, Device::Use::Dense); },
                ThrowsMessage<Error>(HasSubstr(reason)));
    EXPECT_EQ(cuda.objects, 0);
  };
  expectRefusal({.devices = 0}, "no CUDA device");
  expectRefusal({.major = 7, .minor = 0}, "needs compute capability 7.5, and Fake GPU has 7.0");
  expectRefusal({.freeBytes = 3 << 20}, "5 MiB more are wanted, and 2 MiB are available");
}

TEST_F(Cuda, ReportsKernelsThatDoNotCompileOrFail) {
  const auto device = open();
  heddle_call call{};
  call.rows[HEDDLE_SOURCE] = 1;
  const auto garbled = [](heddle_context *context, const heddle_call *call) {
    return launchOnHost(context, nullptr, *call, "garbage");
  };
  EXPECT_THAT([&] { device->run(garbled, call); },
              ThrowsMessage<Error>(HasSubstr("line 1: syntax error")));

  Engine engine(on(*device), {}, {});
  engine.tryAdd(0, Sequence{fake::fatal});
  EXPECT_THAT([&] { engine.step({}); }, ThrowsMessage<Error>(HasSubstr("failed to run the model")));
}

} // namespace
} // namespace heddle::runtime
