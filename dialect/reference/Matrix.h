#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace heddle::reference {

/// A value of the reference interpreter, row-major. A float holds any byte or token id exactly, so
/// it serves for every element type.
struct Matrix {
  int64_t height = 0, width = 0;
  std::vector<float> elements;

  Matrix() = default;
  Matrix(int64_t height, int64_t width) : height(height), width(width), elements(height * width) {}

  /// The matrix whose elements are `element(row, column)`.
  template <class Function>
  static Matrix of(int64_t height, int64_t width, const Function &element) {
    Matrix matrix(height, width);
    for (int64_t r = 0; r < height; r++)
      for (int64_t c = 0; c < width; c++)
        matrix(r, c) = static_cast<float>(element(r, c));
    return matrix;
  }

  static Matrix single(double element) {
    return of(1, 1, [&](int64_t, int64_t) { return element; });
  }

  float &operator()(int64_t r, int64_t c) { return elements[r * width + c]; }
  float operator()(int64_t r, int64_t c) const { return elements[r * width + c]; }
  [[nodiscard]] std::span<const float> row(int64_t r) const {
    return std::span(elements).subspan(r * width, width);
  }
};

} // namespace heddle::reference
