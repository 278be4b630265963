#include "compiler/lowering/ThreadPrivate.h"

using namespace Halide;
using namespace Halide::Internal;

namespace heddle {

Expr ThreadPrivate::inFirstThread(const Expr &index) const {
  return simplify(substitute(values, index));
}

Stmt ThreadPrivate::visit(const For *op) {
  const ScopedValue nested(inThread, inThread || op->for_type == ForType::GPUThread);
  if (op->for_type == ForType::GPUThread)
    values[op->name] = 0;
  return IRMutator::visit(op);
}

Stmt ThreadPrivate::visit(const Allocate *op) {
  if (op->memory_type == MemoryType::Register && !inThread)
    blockRegisters.insert(op->name);
  return IRMutator::visit(op);
}

Stmt ThreadPrivate::visit(const LetStmt *op) {
  if (op->value.type().is_int())
    values[op->name] = inFirstThread(op->value);
  return IRMutator::visit(op);
}

Expr ThreadPrivate::visit(const Let *op) {
  if (op->value.type().is_int())
    values[op->name] = inFirstThread(op->value);
  return IRMutator::visit(op);
}

Stmt ThreadPrivate::visit(const Store *op) {
  if (!blockRegisters.contains(op->name))
    return IRMutator::visit(op);
  return Store::make(op->name, mutate(op->value), inFirstThread(op->index), op->param,
                     op->predicate, {});
}

Expr ThreadPrivate::visit(const Load *op) {
  if (!blockRegisters.contains(op->name))
    return IRMutator::visit(op);
  return Load::make(op->type, op->name, inFirstThread(op->index), op->image, op->param,
                    op->predicate, {});
}

} // namespace heddle
