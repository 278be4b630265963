// What algorithms and schedules need of Halide that its public API lacks. Halide may change
// anything in its namespace Internal in any release, so only this folder uses that.
#pragma once

#include <Halide.h>

namespace heddle {

/// `x` with each variable, given by its name, replaced by an expression.
Halide::Expr replaceVariables(const Halide::Expr &x,
                              const std::map<std::string, Halide::Expr> &replacements);
/// `x` with a `let` for each of its subexpressions that occurs more than once.
Halide::Expr shareSubexpressions(const Halide::Expr &x);
/// The polynomial that Halide would substitute for log(x) while it generates code.
Halide::Expr expandedLog(const Halide::Expr &x);

Halide::Expr unsignedConstant(int bits, uint64_t value);
/// The value of `x`, if it is a constant of that kind.
std::optional<int64_t> constantInteger(const Halide::Expr &x);
std::optional<double> constantFloat(const Halide::Expr &x);

/// Builds an expression as a sequence of named values, so that it stays as small as the code that
/// it comes from however often a value is used.
class LetChain {
public:
  /// Names `value`, and returns what stands for it in later values and in the result.
  Halide::Expr bind(const Halide::Expr &value);
  /// `result`, inside a `let` for each name.
  [[nodiscard]] Halide::Expr around(Halide::Expr result) const;

private:
  std::vector<std::pair<std::string, Halide::Expr>> lets;
};

/// Makes a failed assertion return a status, where it would call Halide's runtime to say why.
void failQuietly(Halide::Pipeline &pipeline);

} // namespace heddle
