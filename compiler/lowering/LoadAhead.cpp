#include "compiler/lowering/LoadAhead.h"

using namespace Halide;
using namespace Halide::Internal;

namespace heddle {
namespace {

bool isBarrier(const Stmt &statement) {
  const auto *evaluate = statement.as<Evaluate>();
  return evaluate != nullptr && Call::as_intrinsic(evaluate->value, {Call::gpu_thread_barrier});
}

/// Finds whether a statement does nothing but copy from the kernel's arguments.
class OnlyCopies : public IRVisitor {
public:
  static bool in(const Stmt &statement) {
    OnlyCopies visitor;
    statement.accept(&visitor);
    return visitor.copies && !visitor.other;
  }

private:
  using IRVisitor::visit;

  void visit(const Store *op) override {
    const auto *load = op->value.as<Load>();
    (load != nullptr && load->param.defined() && !op->param.defined() ? copies : other) = true;
  }
  void visit(const For * /*op*/) override { other = true; }
  void visit(const Evaluate * /*op*/) override { other = true; }

  bool copies = false, other = false;
};

/// Keeps one half of each copy: the load into a register, or the store from it.
class HalveCopies : public IRMutator {
public:
  enum class Half : std::uint8_t { Load, Store };

  HalveCopies(std::string prefix, Half half) : prefix(std::move(prefix)), half(half) {}

  std::vector<std::pair<std::string, Type>> registers;

private:
  using IRMutator::visit;

  Stmt visit(const Store *op) override {
    const Type type = op->value.type();
    const std::string name = prefix + std::to_string(registers.size());
    registers.emplace_back(name, type);
    const Expr all = const_true(type.lanes());
    const Expr index = type.is_scalar() ? Expr(0) : Ramp::make(0, 1, type.lanes());
    if (half == Half::Load)
      return Store::make(name, op->value, index, {}, all, {});
    return Store::make(op->name, Load::make(type, name, index, {}, {}, all, {}), op->index,
                       op->param, op->predicate, op->alignment);
  }

  std::string prefix;
  Half half;
};

void flatten(const Stmt &statement, std::vector<Stmt> &statements) {
  if (const auto *block = statement.as<Block>()) {
    flatten(block->first, statements);
    flatten(block->rest, statements);
  } else {
    statements.push_back(statement);
  }
}

} // namespace

Stmt LoadAhead::visit(const For *op) {
  if (op->for_type != ForType::Serial)
    return IRMutator::visit(op);

  std::vector<const LetStmt *> lets;
  Stmt inner = op->body;
  for (; inner.as<LetStmt>() != nullptr; inner = lets.back()->body)
    lets.push_back(inner.as<LetStmt>());
  const auto withLets = [&](Stmt statement) {
    for (const LetStmt *let : reverse_view(lets))
      statement = LetStmt::make(let->name, let->value, statement);
    return statement;
  };

  // The body must begin with copies and barriers, and go on after a barrier.
  std::vector<Stmt> body, copies;
  flatten(inner, body);
  auto rest = body.begin();
  for (; rest != body.end() && (isBarrier(*rest) || OnlyCopies::in(*rest)); ++rest)
    if (!isBarrier(*rest))
      copies.push_back(*rest);
  if (copies.empty() || rest == body.end() || !isBarrier(*(rest - 1)))
    return IRMutator::visit(op);

  const std::string prefix = unique_name("ahead") + ".";
  HalveCopies loader(prefix, HalveCopies::Half::Load), storer(prefix, HalveCopies::Half::Store);
  const Stmt loads = withLets(loader.mutate(Block::make(copies)));
  const Stmt stores = storer.mutate(Block::make(copies));

  // The last iteration loads its own data again, which is cheaper than a branch.
  const Expr next = min(Variable::make(Int(32), op->name) + 1, op->min + op->extent - 1);
  std::vector<Stmt> pipelined = {stores, substitute(op->name, next, loads)};
  pipelined.insert(pipelined.end(), rest - 1, body.end());
  Stmt result =
      Block::make(substitute(op->name, op->min, loads),
                  For::make(op->name, op->min, op->extent, op->for_type, op->partition_policy,
                            op->device_api, withLets(Block::make(pipelined))));
  for (const auto &[name, type] : loader.registers)
    result = Allocate::make(name, type.element_of(), MemoryType::Register, {type.lanes()},
                            const_true(), Block::make(result, Free::make(name)));
  return result;
}

} // namespace heddle
