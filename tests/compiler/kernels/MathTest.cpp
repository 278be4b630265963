// The kernels' elementary functions, on bit patterns that no model's weights may have.
#include "compiler/kernels/Math.h"

#include <gtest/gtest.h>

namespace heddle::testing {
namespace {

// Rounding by addition alone would turn the first two into zeros, and the third into infinity.
TEST(Bf16, KeepsEveryNotANumberAndRoundsTheRestToEven) {
  const std::pair<uint32_t, uint16_t> cases[] = {
      {0xffffffff, 0x7fc0}, {0x7fffffff, 0x7fc0}, {0x7f800001, 0x7fc0}, {0xff800000, 0xff80},
      {0x3f808000, 0x3f80}, {0x3f818000, 0x3f82}, {0x3f808001, 0x3f81}};
  Halide::Param<uint32_t> bits;
  Halide::Func narrowed;
  narrowed() = elementary::toBf16(Halide::reinterpret<float>(bits));
  for (const auto &[wide, narrow] : cases) {
    bits.set(wide);
    EXPECT_EQ(Halide::Buffer<uint16_t>(narrowed.realize())(), narrow) << std::hex << wide;
  }
}

} // namespace
} // namespace heddle::testing
