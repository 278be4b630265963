// The schedules of training in 16-bit integers, for which only CPUs have instructions.
#include "compiler/kernels/Int16.h"
#include "compiler/schedules/Schedules.h"

#include <numeric>

using namespace Halide;

namespace heddle {

namespace cpu {
namespace {

constexpr int panel = blockWidth;

/// Puts a weight and its scales in one parallel loop over panels, and returns that loop.
LoopLevel sharePanelLoop(Func &packed, Func &scales, const Variables &vars, const Isa &isa) {
  packed.parallel(vars.block);
  scales.reorder(vars.lane, vars.row, vars.block)
      .vectorize(vars.lane, isa.lanes)
      .parallel(vars.block);
  return shareLoop({packed, scales}, vars.block);
}

/// Finds the scales of `width` columns at a time, whose sums stay in registers. Returns the loop.
Var scheduleScales(Int16Columns &matrix, int width, const Isa &isa) {
  const Var column = matrix.column, part("part");
  matrix.scales.split(column, part, column, width, TailStrategy::RoundUp)
      .vectorize(column, isa.lanes);
  keep(matrix.squares, {matrix.scales, part}).vectorize(column, isa.lanes).unroll(column);
  matrix.squares.update().reorder(column, matrix.down).vectorize(column, isa.lanes).unroll(column);
  return part;
}

/// Quantises a vector of each row of a pair, and stores the two interleaved.
Func &interleave(Func &pairs, const Var &lane, const Var &vector, const Isa &isa) {
  const Var half("half");
  return pairs.split(lane, vector, lane, 2 * isa.lanes, TailStrategy::RoundUp)
      .split(lane, lane, half, 2)
      .unroll(half)
      .vectorize(lane);
}

void schedule(PackInt16RowsKernel &kernel, const Isa &isa) {
  const Var lane = kernel.lane, column = kernel.column, row = kernel.row;
  const Var vector("vector"), slab("slab");
  const LoopLevel eachPanel = sharePanelLoop(kernel.packed, kernel.scales, kernel, isa);
  keep(kernel.scale, eachPanel);
  scheduleReduction(kernel.squares, lane, {kernel.scale, row});

  // A slab is quantised along the rows, and then gathered from the first-level cache.
  kernel.packed.split(column, slab, column, panel / 2, TailStrategy::GuardWithIf)
      .vectorize(lane, isa.lanes);
  keep(kernel.words, {kernel.packed, slab})
      .bound_extent(column, panel / 2)
      .vectorize(column, isa.lanes);
}

void schedule(PackInt16ColumnsKernel &kernel, const Isa &isa) {
  const Var vector("vector");
  const LoopLevel eachPanel = sharePanelLoop(kernel.packed, kernel.scales, kernel, isa);
  keep(kernel.columns.scales, eachPanel);
  scheduleScales(kernel.columns, panel, isa);
  interleave(kernel.packed, kernel.lane, vector, isa);
}

void schedule(Int16OuterKernel &kernel, const Isa &isa) {
  const Var lane = kernel.lane, column = kernel.column, row = kernel.row;
  const Var strip("strip"), tiles("tiles"), band("band"), vector("vector"), part("part");
  const Tile tile = chooseTile(isa, int16Format().planProduct(isa, /*oneRow=*/false), anyRows);
  const int width = std::min(kernel.extent, tile.vectors * isa.lanes);
  // A band is whole tiles and whole vectors. Short ones give threads enough tasks; long ones read
  // more of each of the left operand's rows at a time.
  const int shortest = std::lcm(tile.rows, isa.lanes);
  const int bandRows = kernel.height < 512 ? shortest : std::lcm(shortest, 96);

  // For each run, all threads quantise the right operand. Then a task quantises a band of the left
  // one, which stays in the first-level cache, and adds to those rows of the output, in parts for
  // which the second-level cache holds the right operand.
  Func &output = kernel.output;
  output.update()
      .split(column, strip, column, width)
      .split(row, tiles, row, tile.rows, TailStrategy::GuardWithIf)
      .split(tiles, band, tiles, bandRows / tile.rows, TailStrategy::GuardWithIf)
      .split(strip, part, strip, std::gcd(kernel.extent, 512) / width)
      .reorder(column, row, strip, tiles, part, band, kernel.runs)
      .vectorize(column)
      .unroll(row)
      .never_partition_all()
      .parallel(band);
  keep(kernel.partial, {output, strip}).bound_extent(column, width).bound_extent(row, tile.rows);
  kernel.partial.vectorize(column).unroll(row);
  kernel.partial.update()
      .split(column, vector, column, std::min(width, isa.lanes))
      .reorder(kernel.run.x, column, vector, row, kernel.run.y)
      .atomic()
      .vectorize(kernel.run.x)
      .vectorize(column)
      .unroll(vector)
      .unroll(row);

  const LoopLevel eachRun(output, kernel.runs), eachBand(output, band);
  const int columns = std::max(kernel.extent, panel);
  keep(kernel.right.scales, eachRun).bound(column, 0, columns);
  kernel.right.scales.parallel(scheduleScales(kernel.right, panel, isa));
  // Rows an odd number of cache lines apart spread over all sets of the cache.
  keep(kernel.right.pairs, eachRun)
      .bound(lane, 0, 2 * columns)
      .bound_storage(lane, 2 * columns + 32);
  interleave(kernel.right.pairs, lane, vector, isa)
      .bound_storage(row, Int16OuterKernel::runLength / 2)
      .parallel(row, 24, TailStrategy::GuardWithIf);

  keep(kernel.left.scales, eachBand).bound_extent(column, bandRows);
  scheduleScales(kernel.left, std::min(bandRows, 2 * shortest), isa);
  keep(kernel.left.pairs, eachBand).bound_extent(lane, 2 * bandRows);
  interleave(kernel.left.pairs, lane, vector, isa)
      .bound_storage(row, Int16OuterKernel::runLength / 2)
      .unroll(vector);
}

} // namespace
} // namespace cpu

bool defineInt16Kernel(mlir::Operation *heavy, Interface &interface, const Isa &isa) {
  if (isa.isGpu())
    return false;
  const auto schedule = [&](auto kernel) {
    cpu::schedule(kernel, isa);
    return true;
  };
  if (auto outer = llvm::dyn_cast<OuterOp>(heavy); outer && outer.getInt16())
    return schedule(Int16OuterKernel(outer, interface));
  auto pack = llvm::dyn_cast<PackOp>(heavy);
  auto quantize = pack ? pack.getInput().getDefiningOp<QuantizeI16Op>() : nullptr;
  if (!quantize)
    return false;
  if (quantize.getInput().getDefiningOp<TransposeOp>())
    return schedule(PackInt16ColumnsKernel(quantize, pack, interface));
  return schedule(PackInt16RowsKernel(quantize, pack, interface));
}

} // namespace heddle
