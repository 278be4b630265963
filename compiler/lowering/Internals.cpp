#include "compiler/lowering/Internals.h"

using namespace Halide;
using namespace Halide::Internal;

namespace heddle {

Expr replaceVariables(const Expr &x, const std::map<std::string, Expr> &replacements) {
  return substitute(replacements, x);
}

Expr shareSubexpressions(const Expr &x) { return common_subexpression_elimination(x); }
Expr expandedLog(const Expr &x) { return halide_log(x); }

Expr unsignedConstant(int bits, uint64_t value) { return make_const(UInt(bits), value); }
std::optional<int64_t> constantInteger(const Expr &x) { return as_const_int(x); }
std::optional<double> constantFloat(const Expr &x) { return as_const_float(x); }

Expr LetChain::bind(const Expr &value) {
  lets.emplace_back(unique_name('s'), value);
  return is_const(value) ? value : Variable::make(value.type(), lets.back().first);
}

Expr LetChain::around(Expr result) const {
  for (const auto &[name, value] : reverse_view(lets))
    result = Let::make(name, value, result);
  return result;
}

namespace {

class FailQuietly : public IRMutator {
  using IRMutator::visit;

  Stmt visit(const AssertStmt *op) override {
    return AssertStmt::make(op->condition, int{halide_error_code_generic_error});
  }

  Expr visit(const Call *op) override {
    if (!op->is_intrinsic(Call::require))
      return IRMutator::visit(op);
    return Call::make(
        op->type, Call::require,
        {mutate(op->args[0]), mutate(op->args[1]), int{halide_error_code_generic_error}},
        op->call_type);
  }
};

} // namespace

void failQuietly(Pipeline &pipeline) { pipeline.add_custom_lowering_pass(new FailQuietly); }

} // namespace heddle
