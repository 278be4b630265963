// Tensors and their arithmetic.
#pragma once

#include <functional>
#include <source_location>
#include <type_traits>
#include <utility>
#include <vector>

/// Lets a definition have its own function of the same name. Argument-dependent lookup finds both,
/// but of two that fit a call equally well, C++ takes the one that is not a template.
#define HEDDLE_OVERRIDABLE template <int = 0>

namespace heddle {

/// Where in a definition a call was made. Errors from every stage of the compiler point there.
using Location = std::source_location;

/// A handle to a value of the model being defined; cheap to copy. It is one of
///  - an activation, [tokens, width], with a row for each source or each target token;
///  - a constant, [rows, width] or [width], made of parameters alone;
///  - a single number, inside a score function or `generate`.
class Tensor {
public:
  Tensor() = default;
  explicit Tensor(const void *handle) : handle(handle) {}

  /// The number of columns.
  [[nodiscard]] int width(Location = Location::current()) const;
  /// Whether it has been given a value. There is no conversion to bool: a tensor's elements are not
  /// known while the model is being defined, so `if` cannot look at them; `where` can.
  [[nodiscard]] bool defined() const { return handle != nullptr; }
  [[nodiscard]] const void *opaque() const { return handle; }

private:
  const void *handle = nullptr;
};

/// A tensor or a literal. Converting to it records the caller's line, which an operator cannot.
struct Operand {
  Operand(Tensor tensor, Location location = Location::current())
      : tensor(tensor), location(location) {}
  Operand(double literal, Location location = Location::current())
      : literal(literal), isLiteral(true), location(location) {}

  Tensor tensor;
  double literal = 0;
  bool isLiteral = false;
  Location location;

  /// A parameter of type T that every argument reaches only by a conversion, so that a definition's
  /// own function wins whenever it can be called at all. A new function of the DSL takes its
  /// tensors and numbers this way, as it must not capture the calls of definitions that are older
  /// than it.
  template <class T>
  struct Of {
    template <class Argument = T>
      requires std::is_convertible_v<Argument, T>
    Of(Argument &&argument) : value(std::forward<Argument>(argument)) {}

    T value;
  };
};

// Elementwise arithmetic. A literal, a single row and a single column are broadcast.
Tensor operator+(Operand a, Operand b);
Tensor operator-(Operand a, Operand b);
Tensor operator*(Operand a, Operand b);
Tensor operator/(Operand a, Operand b);
Tensor operator-(Operand x);
Tensor min(Operand a, Operand b);
Tensor max(Operand a, Operand b);
/// A negative base needs a whole exponent.
Tensor pow(Operand base, Operand exponent);
Tensor abs(Operand x);
Tensor floor(Operand x);
Tensor sqrt(Operand x);
Tensor exp(Operand x);
Tensor log(Operand x);
Tensor tanh(Operand x);
Tensor erf(Operand x);
Tensor sin(Operand x);
Tensor cos(Operand x);

// Comparisons and logic give 1 where they hold and 0 elsewhere. All but 0 counts as true.
Tensor operator<(Operand a, Operand b);
Tensor operator<=(Operand a, Operand b);
Tensor operator>(Operand a, Operand b);
Tensor operator>=(Operand a, Operand b);
Tensor operator==(Operand a, Operand b);
Tensor operator!=(Operand a, Operand b);
Tensor operator&&(Operand a, Operand b);
Tensor operator||(Operand a, Operand b);
Tensor operator!(Operand x);
/// `a` where `condition` is not 0, and `b` elsewhere.
Tensor where(Operand condition, Operand a, Operand b);

// Reductions of each row to one column.
HEDDLE_OVERRIDABLE Tensor rowSum(Tensor x, Location = Location::current());
HEDDLE_OVERRIDABLE Tensor rowMean(Tensor x, Location = Location::current());
HEDDLE_OVERRIDABLE Tensor rowMax(Tensor x, Location = Location::current());
HEDDLE_OVERRIDABLE Tensor rowMin(Tensor x, Location = Location::current());

// Reductions of each group of `group` columns, such as a head. Every column gets its group's
// result.
HEDDLE_OVERRIDABLE Tensor groupSum(Operand::Of<Tensor> x, Operand::Of<int> group,
                                   Location = Location::current());
HEDDLE_OVERRIDABLE Tensor groupMean(Operand::Of<Tensor> x, Operand::Of<int> group,
                                    Location = Location::current());
HEDDLE_OVERRIDABLE Tensor groupMax(Operand::Of<Tensor> x, Operand::Of<int> group,
                                   Location = Location::current());
HEDDLE_OVERRIDABLE Tensor groupMin(Operand::Of<Tensor> x, Operand::Of<int> group,
                                   Location = Location::current());

/// `width` columns of `x`, from column `first`.
HEDDLE_OVERRIDABLE Tensor slice(Tensor x, int first, int width, Location = Location::current());
/// The columns of all `parts`, side by side.
HEDDLE_OVERRIDABLE Tensor concat(const std::vector<Tensor> &parts, Location = Location::current());
/// A constant with its rows and columns exchanged.
HEDDLE_OVERRIDABLE Tensor transpose(Tensor x, Location = Location::current());

/// The constant [rows, width] whose elements are `element(row, column)`.
HEDDLE_OVERRIDABLE Tensor generate(int rows, int width,
                                   const std::function<Tensor(Tensor, Tensor)> &element,
                                   Location = Location::current());
/// One element of a constant, inside a score function or `generate`. Indices are clamped to it.
HEDDLE_OVERRIDABLE Tensor lookup(Tensor table, Operand row, Operand column);

} // namespace heddle
