// A definition with functions of its own that are named like the DSL's. Each returns a number, so
// a call that reached the DSL's function would fail its assertion. It is only compiled.
#include <heddle/heddle.h>

#include <cstddef>
#include <type_traits>

#ifdef USING
using namespace heddle;
#endif

#ifdef ANONYMOUS
namespace {
#endif

// These fit their calls as well as the DSL's functions do.
int gelu(heddle::Tensor) { return 1; }
int layerNorm(const heddle::Scope &, const heddle::Tensor &) { return 1; }
int linearScan(heddle::Operand, heddle::Operand) { return 1; }
// These fit only after a conversion, which the DSL's functions might have done without.
int rotary(heddle::Tensor, std::size_t, float = 0) { return 1; }
int tokenShift(heddle::Operand) { return 1; }

template <class Result>
constexpr bool isOwn = std::is_same_v<Result, int>;

[[maybe_unused]] void inside(heddle::Tensor x) {
  static_assert(isOwn<decltype(gelu(x))>);
  static_assert(isOwn<decltype(layerNorm("norm", x))>);
  static_assert(isOwn<decltype(linearScan(0.5, x))>);
  static_assert(isOwn<decltype(rotary(x, 8))>);
  static_assert(isOwn<decltype(rotary(x, 8, 1e4))>);
  static_assert(isOwn<decltype(tokenShift(x))>);
  // The DSL's are there by their full names, and for calls that the definition's cannot take.
  static_assert(!isOwn<decltype(heddle::rotary(x, 8))>);
  static_assert(!isOwn<decltype(tokenShift(x, heddle::Direction::Backward))>);
}

#ifdef ANONYMOUS
} // namespace
#endif

void outside(heddle::Tensor x) {
  static_assert(isOwn<decltype(gelu(x))>);
  static_assert(isOwn<decltype(rotary(x, 8))>);
}
