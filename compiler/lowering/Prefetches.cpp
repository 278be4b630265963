#include "compiler/lowering/Prefetches.h"

#include <algorithm>
#include <optional>
#include <set>
#include <span>

using namespace Halide;
using namespace Halide::Internal;

namespace heddle {
namespace {

Expr prefetchCall(Type type, const Expr &buffer, const Expr &index) {
  return Call::make(type, Call::prefetch, {buffer, index, 1, 1}, Call::Intrinsic);
}

Stmt fetch(Type type, const std::string &buffer, const Expr &index) {
  return Evaluate::make(prefetchCall(type.element_of(), Variable::make(Handle(), buffer), index));
}

/// The elements of a vector in memory that may be the first of a cache line.
std::vector<Expr> linesBegunBy(Type type, const Expr &index, ModulusRemainder alignment) {
  std::vector<Expr> lines;
  if (const auto *ramp = index.as<Ramp>(); ramp != nullptr && is_const_one(ramp->stride))
    for (int lane = 0; lane < type.lanes(); lane++)
      if ((alignment.remainder + lane) * type.bytes() % cacheLineBytes == 0)
        lines.push_back(simplify(ramp->base + lane));
  return lines;
}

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

/// Fetches a little of a region in each iteration of the loops that compute with its buffer. Loops
/// that only unpack it are too short for that, so those that read their copy take their place.
class Spread : public IRMutator {
public:
  explicit Spread(Region region) : region(std::move(region)) {}

private:
  using IRMutator::visit;

  Expr visit(const Load *op) override {
    readsBuffer = readsBuffer || op->name == region.buffer || op->name == copy;
    return IRMutator::visit(op);
  }

  Stmt visit(const Store *op) override {
    const bool before = std::exchange(readsBuffer, false);
    const Stmt store = IRMutator::visit(op);
    const bool unpacks = readsBuffer && op->value.type().element_of() == Int(8);
    if (unpacks)
      copy = op->name;
    readsBuffer = before || (readsBuffer && !unpacks);
    return store;
  }

  Stmt visit(const For *op) override {
    loops.push_back(op);
    const bool outside = std::exchange(readsBuffer, false);
    Stmt body = mutate(op->body);
    if (std::exchange(readsBuffer, outside) && isRectangularNest())
      body = Block::make(fetch(region.type, region.buffer, nextIndex()), body);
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

  Expr nextIndex() {
    Expr done = 0, all = 1;
    for (const For *loop : loops) {
      done = done * loop->extent + Variable::make(Int(32), loop->name) - loop->min;
      all = all * loop->extent;
    }
    pace = (region.size + all - 1) / max(all, 1);
    return region.first + done * Variable::make(Int(32), paceName);
  }

  const Region region;
  const std::string paceName = unique_name("pace");
  std::string copy;
  std::vector<const For *> loops;
  /// Whether the body of the innermost of `loops` reads the buffer, outside any loop of its own.
  bool readsBuffer = false;
  /// The elements to fetch in each iteration of that loop.
  Expr pace;
};

struct Loads : IRGraphVisitor {
  using IRGraphVisitor::visit;
  void visit(const Load *op) override { all.push_back(op); }

  std::vector<const Load *> all;
};

/// Has each load that begins a cache line fetch the line that lies a region further on.
class FetchInStep : public IRMutator {
public:
  explicit FetchInStep(Region region) : region(std::move(region)) {}

private:
  using IRMutator::visit;

  Stmt visit(const Store *op) override { return after(fetchesFor(op->value), op); }

  Stmt visit(const LetStmt *op) override {
    const Stmt fetches = fetchesFor(op->value);
    return after(fetches, IRMutator::visit(op));
  }

  static Stmt after(const Stmt &fetches, const Stmt &statement) {
    return fetches.defined() ? Block::make(fetches, statement) : statement;
  }

  /// Undefined if `value` begins no new line.
  Stmt fetchesFor(const Expr &value) {
    const Expr whole = substitute_in_all_lets(value);
    Loads loads;
    whole.accept(&loads);
    std::vector<Stmt> fetches;
    for (const Load *load : loads.all)
      for (const Expr &line : linesBegunBy(load->type, load->index, load->alignment))
        if (load->name == region.buffer && fetched.insert(line).second)
          fetches.push_back(fetch(region.type, region.buffer, line + region.size));
    return Block::make(fetches);
  }

  Stmt visit(const For *op) override {
    fetched.clear();
    return IRMutator::visit(op);
  }

  const Region region;
  /// The lines of the current loop, which all rows of a tile load.
  std::set<Expr, IRDeepCompare> fetched;
};

class PacePrefetches : public IRMutator {
public:
  explicit PacePrefetches(Reads reads) : reads(reads) {}

private:
  using IRMutator::visit;

  Stmt visit(const Block *op) override {
    const std::optional<Region> region = regionOf(op->first);
    if (!region)
      return IRMutator::visit(op);
    return reads == Reads::Once ? FetchInStep(*region).mutate(op->rest)
                                : Spread(*region).mutate(op->rest);
  }

  const Reads reads;
};

class PrefetchStores : public IRMutator {
public:
  explicit PrefetchStores(int ahead) : ahead(ahead) {}

private:
  using IRMutator::visit;

  Stmt visit(const Store *op) override {
    Stmt result = op;
    if (op->param.defined())
      for (const Expr &line : linesBegunBy(op->value.type(), op->index, op->alignment))
        result = Block::make(fetch(op->value.type(), op->name, line + ahead), result);
    return result;
  }

  const int ahead;
};

} // namespace

Expr prefetchOf(const ImageParam &buffer, const Expr &index) {
  return prefetchCall(buffer.type(), Variable::make(Handle(), buffer.name(), buffer.parameter()),
                      index);
}

void pacePrefetches(Pipeline &pipeline, Reads reads) {
  pipeline.add_custom_lowering_pass(new PacePrefetches(reads));
}

void prefetchStores(Pipeline &pipeline, int ahead) {
  pipeline.add_custom_lowering_pass(new PrefetchStores(ahead));
}

void prefetchLoads(Pipeline &pipeline, const std::string &buffer, int ahead) {
  pipeline.add_custom_lowering_pass(
      new FetchInStep({.type = Float(32), .buffer = buffer, .first = 0, .size = ahead}));
}

} // namespace heddle
