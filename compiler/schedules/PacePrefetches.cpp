#include "compiler/schedules/PacePrefetches.h"

#include <algorithm>
#include <optional>
#include <span>

using namespace Halide;
using namespace Halide::Internal;

namespace heddle {
namespace {

/// What a loop of prefetches asks for, in elements.
struct Region {
  Type type;
  std::string buffer;
  Expr first, size;
};

std::optional<Region> regionOf(const Stmt &statement) {
  if (const auto *let = statement.as<LetStmt>())
    return regionOf(substitute(let->name, let->value, let->body));
  const auto *lines = statement.as<For>();
  const auto *body = lines != nullptr ? lines->body.as<Evaluate>() : nullptr;
  const Call *call = body != nullptr ? Call::as_intrinsic(body->value, {Call::prefetch}) : nullptr;
  if (call == nullptr)
    return std::nullopt;
  const Expr &buffer = call->args[0], &offset = call->args[1], &lineSize = call->args[3];
  return Region{call->type, buffer.as<Variable>()->name,
                substitute(lines->name, lines->min, offset), lines->extent * lineSize};
}

/// Fetches a little of a region in each iteration of the loops that read its buffer.
class Spread : public IRMutator {
public:
  explicit Spread(Region region) : region(std::move(region)) {}

private:
  using IRMutator::visit;

  Expr visit(const Load *op) override {
    readsBuffer = readsBuffer || op->name == region.buffer;
    return IRMutator::visit(op);
  }

  Stmt visit(const For *op) override {
    loops.push_back(op);
    const bool outside = std::exchange(readsBuffer, false);
    Stmt body = mutate(op->body);
    if (std::exchange(readsBuffer, outside) && isRectangularNest())
      body = Block::make(Evaluate::make(prefetch()), body);
    loops.pop_back();
    Stmt loop = For::make(op->name, op->min, op->extent, op->for_type, op->partition_policy,
                          op->device_api, body);
    // Out here, so that there is one division for the whole nest.
    if (loops.empty() && pace.defined())
      loop = LetStmt::make(paceName, std::exchange(pace, {}), loop);
    return loop;
  }

  [[nodiscard]] bool isRectangularNest() const {
    return loops.size() > 1 &&
           std::ranges::all_of(std::span(loops).subspan(1),
                               [](const For *loop) { return is_const(loop->extent); });
  }

  Expr prefetch() {
    Expr done = 0, all = 1;
    for (const For *loop : loops) {
      done = done * loop->extent + Variable::make(Int(32), loop->name) - loop->min;
      all = all * loop->extent;
    }
    pace = (region.size + all - 1) / max(all, 1);
    const Expr offset = region.first + done * Variable::make(Int(32), paceName);
    return Call::make(region.type, Call::prefetch,
                      {Variable::make(Handle(), region.buffer), offset, 1, 1}, Call::Intrinsic);
  }

  const Region region;
  const std::string paceName = unique_name("pace");
  std::vector<const For *> loops;
  /// Whether the innermost of `loops` itself does.
  bool readsBuffer = false;
  /// The elements to fetch in each iteration of that loop.
  Expr pace;
};

class PacePrefetches : public IRMutator {
  using IRMutator::visit;

  Stmt visit(const Block *op) override {
    if (std::optional<Region> region = regionOf(op->first))
      return Spread(std::move(*region)).mutate(op->rest);
    return IRMutator::visit(op);
  }
};

} // namespace

void pacePrefetches(Pipeline &pipeline) { pipeline.add_custom_lowering_pass(new PacePrefetches); }

} // namespace heddle
