#include "compiler/schedules/Cpu.h"

#include <numeric>

using namespace Halide;

namespace heddle {
namespace {

/// The sums that stay in registers for a whole pass over k.
struct Tile {
  int rows, vectors;
};

Tile chooseTile(const Isa &isa, bool bytes, int64_t rowLimit, int panel) {
  // One row is bound by memory: take whole cache lines of the panel, in the order they lie in.
  if (rowLimit == 1)
    return {1, std::min(panel / isa.lanes, isa.registers / 2)};

  // A step loads `vectors` weights and broadcasts one input for each row. An eighth of the
  // registers holding weights makes that fewer loads than products; the rest hold sums, but for the
  // broadcast and, where a product takes several instructions, their constants and temporaries.
  const int vectors = isa.registers / 8;
  const int spare = bytes && isa.byteProduct != ByteProduct::Quads ? 5 : 1;
  return {(isa.registers - vectors - spare) / vectors, vectors};
}

/// The places along k at which a panel is read at once. A core draws half as much again from memory
/// in four streams as in one; but where a product needs temporaries, more streams spill them.
int chooseStreams(const Isa &isa, const Tile &tile) {
  if (isa.byteProduct == ByteProduct::Widened)
    return 1;
  return isa.byteProduct == ByteProduct::Pairs && tile.rows > 1 ? 2 : 4;
}

/// sum4(a * b) -> sum2(saturating_sum2(a * b)), which selects vpmaddubsw and vpmaddwd. It is exact
/// because `heddle.quantize` keeps each pair within 16 bits.
class SumInPairs : public Internal::IRMutator {
  using IRMutator::visit;

  Expr visit(const Internal::VectorReduce *op) override {
    using Internal::VectorReduce;
    const int lanes = op->type.lanes();
    const bool sumsQuads =
        op->op == VectorReduce::Add && op->type.is_int() && op->value.type().lanes() == 4 * lanes;
    const Expr products =
        sumsQuads ? Internal::lossless_cast(Int(16, 4 * lanes), op->value) : Expr();
    if (!products.defined())
      return IRMutator::visit(op);
    const Expr pairs = VectorReduce::make(VectorReduce::SaturatingAdd, products, 2 * lanes);
    return VectorReduce::make(VectorReduce::Add, Halide::cast(Int(32, 2 * lanes), pairs), lanes);
  }
};

} // namespace

std::vector<int64_t> CpuScheduler::rowLimits(LinearOp /*op*/) const { return {1, anyRows}; }

void CpuScheduler::schedule(LinearKernel &kernel, int64_t rowLimit) const {
  const Var lane = kernel.lane, panel = kernel.block, strip("strip"), vector("vector");
  const RVar tiles("tiles"), tileRow("tile_row");
  const Tile tile = chooseTile(isa, kernel.group > 1, rowLimit, kernel.result.width);

  // A panel comes from memory once and then serves every row from the cache.
  kernel.result.output.update()
      .split(lane, strip, lane, tile.vectors * isa.lanes)
      .split(kernel.result.rows, tiles, tileRow, tile.rows, TailStrategy::GuardWithIf)
      .reorder(lane, tileRow, strip, tiles, panel)
      .vectorize(lane)
      .never_partition_all()
      .parallel(panel);

  Func &sum = kernel.sum;
  sum.compute_at(kernel.result.output, strip)
      .store_in(MemoryType::Stack)
      .bound_extent(kernel.row, tile.rows)
      .vectorize(lane, isa.lanes)
      .unroll(lane)
      .unroll(kernel.row);
  Stage step = sum.update();
  step.split(lane, vector, lane, isa.lanes)
      .reorder(kernel.k.x, lane, vector, kernel.row, kernel.k.y);
  if (kernel.group > 1) {
    // Dot-product instructions come only from a vectorised group inside vectorised outputs.
    step.atomic().vectorize(kernel.k.x);
    // Only integers may be summed in this order without changing the result.
    const RVar stream("stream"), k("k");
    step.split(kernel.k.y, stream, k,
               kernel.groups / std::gcd(kernel.groups, chooseStreams(isa, tile)))
        .reorder(stream, k)
        .unroll(stream);
  }
  step.vectorize(lane).unroll(vector).unroll(kernel.row);
}

void CpuScheduler::addLoweringPasses(Pipeline &pipeline) const {
  if (isa.byteProduct == ByteProduct::Pairs)
    pipeline.add_custom_lowering_pass(new SumInPairs);
}

} // namespace heddle
