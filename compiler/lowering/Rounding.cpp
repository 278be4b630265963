#include "compiler/lowering/Rounding.h"

using namespace Halide;
using namespace Halide::Internal;

namespace heddle {
namespace {

constexpr const char *multiplyAddName = "multiply_add";

Expr strict(Call::IntrinsicOp operation, const Expr &a, const Expr &b) {
  return Call::make(a.type(), operation, {a, b}, Call::PureIntrinsic);
}

/// Elements `first` to `first + count` of each run of `run` lanes of `x`.
Expr partOfEachRun(const Expr &x, int run, int first, int count) {
  std::vector<int> indices;
  for (int start = first; start < x.type().lanes(); start += run)
    for (int lane = start; lane < start + count; lane++)
      indices.push_back(lane);
  return Shuffle::make({x}, indices);
}

using Combine = Expr (*)(const Expr &, const Expr &);

/// Combines each run of `run` lanes of `x` into one.
Expr reduceInHalves(Combine combine, const Expr &x, int run) {
  if (run == 1)
    return x;
  const std::string name = unique_name('h');
  const Expr whole = Variable::make(x.type(), name);
  const int half = run / 2;
  const Expr halves =
      combine(partOfEachRun(whole, run, 0, half), partOfEachRun(whole, run, half, half));
  Expr result = reduceInHalves(combine, halves, half);
  if (run % 2 != 0)
    result = combine(result, partOfEachRun(whole, run, run - 1, 1));
  return Let::make(name, x, result);
}

class FixRounding : public IRMutator {
  using IRMutator::visit;

  Expr fused(const Expr &a, const Expr &b, const Expr &c) {
    return strict(Call::strict_add, Mul::make(mutate(a), mutate(b)), mutate(c));
  }

  template <class Operation>
  Expr strictly(Call::IntrinsicOp operation, const Operation *op) {
    return op->type.is_float() ? strict(operation, mutate(op->a), mutate(op->b))
                               : IRMutator::visit(op);
  }

  Expr visit(const Add *op) override {
    if (const auto *product = op->b.as<Mul>(); product != nullptr && op->type.is_float())
      return fused(product->a, product->b, op->a);
    if (const auto *product = op->a.as<Mul>(); product != nullptr && op->type.is_float())
      return fused(product->a, product->b, op->b);
    return strictly(Call::strict_add, op);
  }

  Expr visit(const Sub *op) override { return strictly(Call::strict_sub, op); }
  Expr visit(const Mul *op) override { return strictly(Call::strict_mul, op); }
  Expr visit(const Div *op) override { return strictly(Call::strict_div, op); }

  Expr visit(const Call *op) override {
    return op->name == multiplyAddName ? fused(op->args[0], op->args[1], op->args[2])
                                       : IRMutator::visit(op);
  }

  Expr visit(const VectorReduce *op) override {
    // A strict minimum or maximum of a vector would take its lanes one by one, looking for NaN.
    static const std::map<VectorReduce::Operator, Combine> ways = {
        {VectorReduce::Add,
         [](const Expr &a, const Expr &b) { return strict(Call::strict_add, a, b); }},
        {VectorReduce::Min, [](const Expr &a, const Expr &b) { return Min::make(a, b); }},
        {VectorReduce::Max, [](const Expr &a, const Expr &b) { return Max::make(a, b); }}};
    if (!op->type.is_float() || !ways.contains(op->op))
      return IRMutator::visit(op);
    return reduceInHalves(ways.at(op->op), mutate(op->value),
                          op->value.type().lanes() / op->type.lanes());
  }
};

class ExpandMultiplyAdds : public IRMutator {
  using IRMutator::visit;

  Expr visit(const Call *op) override {
    return op->name == multiplyAddName
               ? mutate(op->args[0]) * mutate(op->args[1]) + mutate(op->args[2])
               : IRMutator::visit(op);
  }
};

} // namespace

Expr multiplyAdd(const Expr &a, const Expr &b, const Expr &c) {
  return Call::make(Float(32), multiplyAddName, {a, b, c}, Call::PureExtern);
}

void fixRounding(Pipeline &pipeline) { pipeline.add_custom_lowering_pass(new FixRounding); }

void expandMultiplyAdds(Pipeline &pipeline) {
  pipeline.add_custom_lowering_pass(new ExpandMultiplyAdds);
}

} // namespace heddle
