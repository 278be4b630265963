#include "compiler/lowering/GpuPasses.h"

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

/// Software-pipelines a loop that copies from device memory to shared memory and then computes on
/// the copy, so that a block no longer waits for memory in each iteration:
///
///                                           ahead = device[0]
///     for i:                                for i:
///       shared = device[i]          ->        shared = ahead; ahead = device[i + 1]
///       barrier; compute; barrier             barrier; compute; barrier
///
/// It also drops the barriers between consecutive copies, which do not depend on each other. Halide
/// has no scheduling directive for either.
class LoadAhead : public IRMutator {
  using IRMutator::visit;

  Stmt visit(const For *op) override {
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
};

/// Makes registers that were allocated for a whole block of GPU threads private to each thread:
///
///     sum[thread * 4 + 1] -> sum[1]
///
/// Halide gives every thread a copy of the whole allocation, and indices that depend on the thread
/// keep that copy in memory. This is valid if each thread touches the same elements in every stage.
class ThreadPrivate : public IRMutator {
  using IRMutator::visit;

  [[nodiscard]] Expr inFirstThread(const Expr &index) const {
    return simplify(substitute(values, index));
  }

  Stmt visit(const For *op) override {
    const ScopedValue nested(inThread, inThread || op->for_type == ForType::GPUThread);
    if (op->for_type == ForType::GPUThread)
      values[op->name] = 0;
    return IRMutator::visit(op);
  }

  Stmt visit(const Allocate *op) override {
    if (op->memory_type == MemoryType::Register && !inThread)
      blockRegisters.insert(op->name);
    return IRMutator::visit(op);
  }

  Stmt visit(const LetStmt *op) override {
    if (op->value.type().is_int())
      values[op->name] = inFirstThread(op->value);
    return IRMutator::visit(op);
  }

  Expr visit(const Let *op) override {
    if (op->value.type().is_int())
      values[op->name] = inFirstThread(op->value);
    return IRMutator::visit(op);
  }

  Stmt visit(const Store *op) override {
    if (!blockRegisters.contains(op->name))
      return IRMutator::visit(op);
    return Store::make(op->name, mutate(op->value), inFirstThread(op->index), op->param,
                       op->predicate, {});
  }

  Expr visit(const Load *op) override {
    if (!blockRegisters.contains(op->name))
      return IRMutator::visit(op);
    return Load::make(op->type, op->name, inFirstThread(op->index), op->image, op->param,
                      op->predicate, {});
  }

  /// The value of each integer in scope, in the block's first thread.
  std::map<std::string, Expr> values;
  std::set<std::string> blockRegisters;
  bool inThread = false;
};

/// strict_lt(a, b) -> a < b. Halide's OpenCL back end fails on a vector of strict comparisons, and
/// after lowering there is no simplifier left to guard them from.
class RelaxComparisons : public IRMutator {
  using IRMutator::visit;

  Expr visit(const Call *op) override {
    if (op->is_strict_float_intrinsic() && op->type.is_bool())
      return mutate(unstrictify_float(op));
    return IRMutator::visit(op);
  }
};

/// Halide sizes shared memory on the host, even if that means reading a buffer that is only on the
/// device. This pass makes such a kernel an error when it is compiled, and not a crash when it
/// runs.
class RefuseHostLoads : public IRMutator {
  using IRMutator::visit;

  Stmt visit(const For *op) override {
    return op->for_type == ForType::GPUBlock ? op : IRMutator::visit(op);
  }

  Expr visit(const Load *op) override {
    if (op->param.defined())
      throw InternalError("the host would read " + op->name + ", which is on the GPU");
    return IRMutator::visit(op);
  }
};

} // namespace

void addGpuPasses(Pipeline &pipeline) {
  pipeline.add_custom_lowering_pass(new LoadAhead);
  pipeline.add_custom_lowering_pass(new ThreadPrivate);
  pipeline.add_custom_lowering_pass(new RelaxComparisons);
  pipeline.add_custom_lowering_pass(new RefuseHostLoads);
}

} // namespace heddle
