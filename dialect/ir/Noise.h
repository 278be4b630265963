// The hash that decides which elements dropout zeroes. It is a template, so that the reference
// interpreter's integers and Halide's expressions go through the same code.
#pragma once

#include <cmath>
#include <cstdint>

namespace heddle {

/// For dropout, a weight of attention counts as column
/// `noiseColumnsPerHead * head + key position`.
constexpr int noiseColumnsPerHead = 8192;

/// 24 bits that look random, from unsigned 32-bit numbers. The row's `noise` is well mixed already,
/// so two rounds of multiplying and shifting are enough.
template <class Word>
Word noiseAt(const Word &noise, const Word &site, const Word &column) {
  Word x = noise + site * Word(0x9e3779b9U) + column * Word(0x2c1b3c6dU);
  x = (x ^ x >> Word(16U)) * Word(0x7feb352dU);
  x = (x ^ x >> Word(15U)) * Word(0x846ca68bU);
  return x >> Word(8U);
}

/// An element is dropped where `noiseAt` is below this.
inline int32_t noiseThreshold(double rate) { return static_cast<int32_t>(std::ldexp(rate, 24)); }

} // namespace heddle
