#include "compiler/kernels/Algorithms.h"

using Halide::Expr;

namespace heddle {

Expr identityOf(Reduction kind) {
  constexpr float largest = 3e38F;
  if (kind == Reduction::Sum)
    return 0.0F;
  return kind == Reduction::Max ? -largest : largest;
}

static Expr combine(Reduction kind, const Expr &a, const Expr &b) {
  if (kind == Reduction::Sum)
    return a + b;
  return kind == Reduction::Max ? max(a, b) : min(a, b);
}

Fold fold(Reduction kind, const Halide::Var &lane, int width, const std::vector<Halide::Var> &outer,
          const Halide::RDom &blocks, const Expr &element) {
  const std::string name = stringifyReduction(kind).str();
  Fold f{Halide::Func(name + "_lanes"), blocks, Halide::Func(name),
         Halide::RDom(0, width, "across")};
  const auto at = [&](const Expr &first) {
    std::vector<Expr> arguments = {first};
    arguments.insert(arguments.end(), outer.begin(), outer.end());
    return arguments;
  };
  f.lanes(at(lane)) = identityOf(kind);
  f.lanes(at(lane)) = combine(kind, f.lanes(at(lane)), element);
  f.total(outer) = identityOf(kind);
  f.total(outer) = combine(kind, f.total(outer), f.lanes(at(f.across)));
  return f;
}

} // namespace heddle
