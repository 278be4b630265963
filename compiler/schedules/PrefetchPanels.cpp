#include "compiler/schedules/PrefetchPanels.h"

#include <span>

using namespace Halide;
using namespace Halide::Internal;

namespace heddle {
namespace {

class PrefetchPanels : public IRMutator {
  using IRMutator::visit;

  Expr visit(const Load *op) override {
    if (op->param.defined() && op->param.dimensions() == 3 && op->type.element_of() == Int(8))
      weights = op->param;
    return IRMutator::visit(op);
  }

  Stmt visit(const For *op) override {
    loops.push_back(op);
    const Parameter outside = std::exchange(weights, {});
    Stmt body = mutate(op->body);
    if (weights.defined() && isNestOfTiles())
      body = Block::make(Evaluate::make(prefetch()), body);
    weights = outside;
    Stmt loop = For::make(op->name, op->min, op->extent, op->for_type, op->partition_policy,
                          op->device_api, body);
    // Out here, so that there is one division for each panel.
    if (loops.size() == 2 && pace.defined())
      loop = LetStmt::make(paceName, std::exchange(pace, {}), loop);
    loops.pop_back();
    return loop;
  }

  /// Whether the loops are the panels, then the tiles of rows, and then only ones of fixed length.
  [[nodiscard]] bool isNestOfTiles() const {
    return loops.size() > 2 && loops.front()->name.ends_with(prefetchingLoop) &&
           std::all_of(loops.begin() + 2, loops.end(),
                       [](const For *loop) { return is_const(loop->extent); });
  }

  Expr prefetch() {
    const auto indexOf = [](const For *loop) { return Variable::make(Int(32), loop->name); };
    const Expr panelBytes = weights.stride_constraint(2);
    Expr done = 0, all = 1;
    for (const For *loop : std::span(loops).subspan(1)) {
      done = done * loop->extent + indexOf(loop) - loop->min;
      all = all * loop->extent;
    }
    pace = (panelBytes + all - 1) / max(all, 1);
    const Expr offset =
        (indexOf(loops.front()) + 1) * panelBytes + done * Variable::make(Int(32), paceName);
    return Call::make(Int(8), Call::prefetch,
                      {Variable::make(Handle(), weights.name()), offset, 1, 1}, Call::Intrinsic);
  }

  const std::string paceName = unique_name("pace");
  std::vector<const For *> loops;
  /// The packed matrix that the innermost of `loops` itself reads, if any.
  Parameter weights;
  /// The bytes to fetch in each iteration of that loop.
  Expr pace;
};

} // namespace

void prefetchPanels(Pipeline &pipeline) { pipeline.add_custom_lowering_pass(new PrefetchPanels); }

} // namespace heddle
