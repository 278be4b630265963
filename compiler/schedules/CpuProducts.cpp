// The schedules of matrix products on a CPU.
#include "compiler/kernels/Int4.h"
#include "compiler/kernels/Products.h"
#include "compiler/lowering/BytePairs.h"
#include "compiler/lowering/Prefetches.h"
#include "compiler/schedules/Schedules.h"

#include <numeric>

using namespace Halide;

namespace heddle::cpu {

Tile chooseTile(const Isa &isa, const ProductPlan &plan, int64_t rowLimit) {
  // One row is bound by memory, so it takes whole cache lines of the panel, in the order they lie
  // in.
  if (rowLimit == 1)
    return {1, std::min<int>(blockWidth / isa.lanes, isa.registers / 2 / plan.registersPerVector)};

  // Half the registers hold sums. Two rows use each weight before it leaves the first-level cache,
  // and more would need more broadcasts for as many products.
  if (plan.rereadsWeights)
    return {2, isa.registers / 4};

  // A step loads some vectors of weights and broadcasts one input for each row. With an eighth of
  // the registers for weights, that is fewer loads than products. All that are left hold sums.
  const int vectors = isa.registers / 8;
  const int forOperands = (vectors + plan.scratchRegisters) * plan.registersPerVector;
  return {(isa.registers - forOperands) / vectors, vectors};
}

namespace {

constexpr int mostStreams = 4;

/// The number of places along k at which a panel is read at once. A core reads memory half as fast
/// again in four streams as in one; but with several rows, or where a product needs temporaries,
/// more streams leave too few registers.
int chooseStreams(const Isa &isa, const Tile &tile) {
  const bool spills =
      isa.byteProduct == ByteProduct::Widened || isa.byteProduct == ByteProduct::SignedPairs;
  return spills || tile.rows > 1 ? 1 : mostStreams;
}

/// Has each iteration of `loop` fetch the weights of the one that is `ahead` of it.
void prefetchWeights(Stage stage, const ImageParam &panels, const VarOrRVar &loop,
                     const Expr &ahead = 1) {
  stage.prefetch(panels, loop, loop, ahead, PrefetchBoundStrategy::NonFaulting);
}

/// Sums `total` over k, a vector of outputs at a time, with the loops in `inner` inside that sum.
void sumOverK(Func &total, const LinearKernel &kernel, const Isa &isa, int streams,
              const std::vector<Var> &inner) {
  const Var lane = kernel.lane, vector("vector");
  std::vector<VarOrRVar> order = {kernel.k.x, lane, vector};
  order.insert(order.end(), inner.begin(), inner.end());
  order.emplace_back(kernel.k.y);

  total.store_in(MemoryType::Stack).vectorize(lane, isa.lanes).unroll(lane);
  Stage step = total.update();
  step.split(lane, vector, lane, isa.lanes).reorder(order);
  if (kernel.group > 1) {
    // Dot-product instructions come only from a vectorised group inside vectorised outputs.
    step.atomic().vectorize(kernel.k.x);
  }
  if (total.type().is_int()) {
    // Only integers may be summed in this order without changing the result.
    const RVar stream("stream"), k("k");
    step.split(kernel.k.y, stream, k, kernel.steps / std::gcd(kernel.steps, streams))
        .reorder(stream, k)
        .unroll(stream);
  }
  step.vectorize(lane).unroll(vector);
  for (const Var &loop : inner) {
    total.unroll(loop);
    step.unroll(loop);
  }
}

/// For many rows and wide weights, such as floats. A task is a band of rows by a panel, which the
/// second-level cache holds.
void scheduleBands(LinearKernel &kernel, const Isa &isa, const Tile &tile) {
  constexpr int cacheBytes = 256 * 1024, tilesPerBand = 8;
  const Var lane = kernel.lane, panel = kernel.block, strip("strip");
  const RVar band("band"), tiles("tiles"), tileRow("tile_row"), task("task");
  const int stepBytes =
      kernel.result.width * kernel.group * kernel.plan.groupsPerStep * kernel.weight.type().bytes();
  const int panelBytes = kernel.steps * stepBytes, width = tile.vectors * isa.lanes;
  const int bandRows = tilesPerBand * tile.rows;
  Func &output = kernel.result.output;
  Stage stores =
      output.update()
          .split(lane, strip, lane, width)
          .split(kernel.result.rows, tiles, tileRow, tile.rows, TailStrategy::GuardWithIf)
          .split(tiles, band, tiles, tilesPerBand, TailStrategy::GuardWithIf)
          .vectorize(lane)
          .unroll(tileRow)
          .allow_race_conditions();
  // Threads take neighbouring tasks. If all weights stay in the cache, each keeps to its own rows,
  // as it does in the kernels before and after; else to its own panels.
  const bool cached = static_cast<int64_t>(panelBytes) * kernel.result.blocks <= cacheBytes;
  if (cached)
    stores.reorder(lane, tileRow, strip, tiles, panel, band).fuse(panel, band, task);
  else
    stores.reorder(lane, tileRow, strip, tiles, band, panel).fuse(band, panel, task);
  stores.never_partition_all().parallel(task);

  if (panelBytes <= cacheBytes / 2) {
    kernel.sum.compute_at(output, strip).bound_extent(kernel.row, tile.rows);
    sumOverK(kernel.sum, kernel, isa, 1, {kernel.row});
    if (!cached)
      prefetchWeights(stores, kernel.panels, task,
                      (kernel.result.rows.x.extent() + bandRows - 1) / bandRows);
    return;
  }
  // A longer panel goes through the whole band a stretch at a time, in the same order of summation.
  const Var row = kernel.row, rows("rows"), vector("vector");
  const RVar stretch("stretch"), k("k");
  kernel.sum.compute_at(output, task)
      .store_in(MemoryType::Stack)
      .bound_storage(row, bandRows)
      .vectorize(lane, isa.lanes);
  Stage step = kernel.sum.update();
  step.split(lane, strip, lane, width)
      .split(lane, vector, lane, isa.lanes)
      .split(row, rows, row, tile.rows, TailStrategy::RoundUp)
      .split(kernel.k.y, stretch, k, cacheBytes / 4 / stepBytes, TailStrategy::GuardWithIf)
      .reorder(kernel.k.x, lane, vector, row, k, strip, rows, stretch);
  if (kernel.group > 1)
    step.atomic().vectorize(kernel.k.x);
  step.vectorize(lane).unroll(vector).unroll(row);
  prefetchWeights(step, kernel.panels, stretch);
}

/// One row is bound by memory, which a core reads fastest in a few long streams that its own
/// prefetcher follows. So a task takes several panels in turns, and keeps their sums on the stack.
void scheduleTurns(LinearKernel &kernel, const Isa &isa, const Tile &tile) {
  const Var lane = kernel.lane, panel = kernel.block, strip("strip"), vector("vector"),
            task("task");
  Func &output = kernel.result.output;
  output.update()
      .split(panel, task, panel, mostStreams, TailStrategy::GuardWithIf)
      .reorder(lane, panel, kernel.result.rows, task)
      .vectorize(lane, isa.lanes)
      .parallel(task);
  keep(kernel.sum, {output, kernel.result.rows})
      .bound_storage(panel, mostStreams)
      .vectorize(lane, isa.lanes);
  Stage step = kernel.sum.update();
  step.split(lane, strip, lane, tile.vectors * isa.lanes)
      .split(lane, vector, lane, isa.lanes)
      .reorder(kernel.k.x, lane, vector, strip, panel, kernel.k.y);
  if (kernel.group > 1)
    step.atomic().vectorize(kernel.k.x);
  step.vectorize(lane).unroll(vector);
}

/// The loops of a task that takes all rows through one panel: its tiles of rows, and their strips.
struct PanelLoops {
  LoopLevel panel, tiles, strip;
};

/// A panel comes from memory once and then serves every row from the cache. With the rows unrolled,
/// a tile's sums go from their registers to the epilogue.
PanelLoops storeByPanel(Store &result, const Variables &vars, const Isa &isa, const Tile &tile) {
  const Var lane = vars.lane, panel = vars.block, strip("strip");
  const RVar tiles("tiles"), tileRow("tile_row");
  result.output.update()
      .split(lane, strip, lane, tile.vectors * isa.lanes)
      .split(result.rows, tiles, tileRow, tile.rows, TailStrategy::GuardWithIf)
      .reorder(lane, tileRow, strip, tiles, panel)
      .vectorize(lane)
      .unroll(tileRow)
      .never_partition_all()
      .parallel(panel);
  return {{result.output, panel}, {result.output, tiles}, {result.output, strip}};
}

} // namespace

void unpackPanel(Func &weight, const Variables &vars, const Isa &isa, const LoopLevel &eachPanel) {
  const Var lane = vars.lane, element("element"), vector("vector"), half("half"), pair("pair");
  keep(weight, eachPanel)
      .split(lane, lane, element, int4_layout::group)
      .split(lane, vector, lane, isa.lanes)
      .split(vars.column, vars.column, pair, int4_layout::groupsPerBlock)
      .split(pair, pair, half, 2)
      .reorder(element, lane, half, pair, vector)
      .vectorize(element)
      .vectorize(lane)
      .unroll(half)
      .unroll(pair);
}

namespace {

void schedule(Int4Kernel &kernel, const Isa &isa, int64_t rowLimit) {
  const Var lane = kernel.lane, row = kernel.row, vector("vector"), element("element");
  const Tile tile = chooseTile(isa, kernel.plan, rowLimit);
  const PanelLoops loops = storeByPanel(kernel.result, kernel, isa, tile);
  prefetchWeights(kernel.result.output.update(), kernel.panels.bytes, kernel.block);
  if (kernel.plan.unpacksPanel)
    unpackPanel(kernel.integers, kernel, isa, loops.panel);

  // The blocks' sums have the registers. The totals are touched once for a block, and may spill.
  const auto sumInVectors = [&](Func &sums, const RDom &terms, int lanes) {
    sums.bound_extent(row, tile.rows).vectorize(lane, lanes).unroll(lane).unroll(row);
    Stage step = sums.update();
    step.split(lane, vector, lane, lanes).reorder(terms.x, lane, vector, row, terms.y);
    step.atomic().vectorize(terms.x).vectorize(lane).unroll(vector).unroll(row);
    return step;
  };
  // One row's groups all stay in registers instead, while its vectors take a block one by one.
  const LoopLevel eachBlock(kernel.sum, kernel.alongRow.y), eachVector(kernel.sum, vector);
  sumInVectors(keep(kernel.sum, loops.strip), kernel.alongRow, isa.lanes);
  keep(kernel.dots, tile.rows == 1 ? eachVector : eachBlock);
  // If a whole tile's block were unrolled, LLVM would reorder its sums until they spilled.
  sumInVectors(kernel.dots, kernel.inBlock, isa.lanes * kernel.parts)
      .unroll(kernel.inBlock.y, tile.rows == 1 ? int4_layout::groupsPerBlock : 2);
  // In this form a group is one broadcast, even where its halves go to different parts.
  keep(kernel.repeated, {kernel.dots, vector})
      .split(lane, lane, element, int4_layout::group, TailStrategy::RoundUp)
      .vectorize(element)
      .vectorize(lane);
  if (kernel.inputSum.defined())
    keep(kernel.inputSum, eachBlock).update().atomic().vectorize(kernel.elements);
}

void schedule(LinearKernel &kernel, const Isa &isa, int64_t rowLimit) {
  const Tile tile = chooseTile(isa, kernel.plan, rowLimit);
  if (!kernel.plan.panelStaysInCache && tile.rows > 1) {
    scheduleBands(kernel, isa, tile);
    return;
  }

  // With a cache line in each vector, a Zen 5 reads four parts of one panel twice as fast as it
  // does four panels in turns.
  constexpr int fewestTasks = 8;
  const bool takesTurns = isa.lanes * sizeof(float) < cacheLineBytes;
  if (tile.rows == 1 && !kernel.plan.signedInput && !kernel.plan.unpacksPanel && takesTurns &&
      kernel.result.blocks >= fewestTasks * mostStreams) {
    scheduleTurns(kernel, isa, tile);
    return;
  }

  const PanelLoops loops = storeByPanel(kernel.result, kernel, isa, tile);
  if (rowLimit > 1)
    prefetchWeights(kernel.result.output.update(), kernel.panels, kernel.block);
  if (kernel.plan.unpacksPanel)
    unpackPanel(kernel.weight, kernel, isa, loops.panel);

  kernel.sum.compute_at(loops.strip).bound_extent(kernel.row, tile.rows);
  sumOverK(kernel.sum, kernel, isa, chooseStreams(isa, tile), {kernel.row});

  // The extra work for signed bytes is done once for a panel, and once for a tile's rows.
  if (kernel.plan.signedInput) {
    sumOverK(kernel.weightSum.compute_at(loops.panel), kernel, isa, mostStreams, {});
    kernel.input.compute_at(loops.tiles)
        .store_in(MemoryType::Register)
        .bound_extent(kernel.row, tile.rows)
        .vectorize(kernel.column, isa.lanes * 4, TailStrategy::RoundUp);
  }
}

void schedule(OuterKernel &kernel, const Isa &isa) {
  constexpr int wholeBlock = blockWidth;
  const Var column = kernel.column, row = kernel.row;
  const Var strip("strip"), tiles("tiles"), across("across"), down("down"), task("task");
  const Tile tile = chooseTile(isa, f32Format().planProduct(isa, /*oneRow=*/false), anyRows);
  const int width = std::min(kernel.extent, tile.vectors * isa.lanes);

  // A task owns a square of the output, about a block wide, and takes all tokens through it.
  kernel.output.update()
      .split(column, across, column, std::min(kernel.extent, wholeBlock))
      .split(column, strip, column, width)
      .split(row, tiles, row, tile.rows, TailStrategy::GuardWithIf)
      .split(tiles, down, tiles, (wholeBlock + tile.rows - 1) / tile.rows,
             TailStrategy::GuardWithIf)
      .reorder(column, row, tiles, strip, kernel.runs, across, down)
      .fuse(across, down, task)
      .vectorize(column)
      .unroll(row)
      .never_partition_all()
      .parallel(task);

  // Rows lie a power of two apart, as a rule, and would crowd a few sets of the first-level cache.
  // A copy of the strip stays there for all of its tiles.
  keep(kernel.right, {kernel.output, strip}).bound_extent(column, width).vectorize(column);
  keep(kernel.partial, {kernel.output, tiles})
      .bound_extent(column, width)
      .bound_extent(row, tile.rows);
  kernel.partial.vectorize(column).unroll(row);
  kernel.partial.update().reorder(column, row, kernel.run).vectorize(column).unroll(row);
}

} // namespace

std::vector<int64_t> rowLimits(LinearOp op, const Isa &isa) {
  // With small weights, a single tile or one sentence's beams wait for memory as one row does.
  constexpr int usualBeams = 4;
  const ProductPlan plan = formatOf(op.getWeight()).planProduct(isa, /*oneRow=*/false);
  if (plan.panelStaysInCache)
    return {1, std::max(chooseTile(isa, plan, anyRows).rows, usualBeams), anyRows};
  return {1, anyRows};
}

bool defineProduct(mlir::Operation *heavy, Interface &interface, const Isa &isa, int64_t rowLimit) {
  if (auto linear = llvm::dyn_cast<LinearOp>(heavy)) {
    const ProductPlan plan =
        formatOf(linear.getWeight()).planProduct(isa, /*oneRow=*/rowLimit == 1);
    const auto define = [&](auto kernel) { schedule(kernel, isa, rowLimit); };
    if (plan.blockSumBits > 0)
      define(Int4Kernel(linear, interface, plan));
    else
      define(LinearKernel(linear, interface, plan));
  } else if (auto outer = llvm::dyn_cast<OuterOp>(heavy)) {
    OuterKernel kernel(outer, interface, /*runLength=*/96);
    schedule(kernel, isa);
  }
  return llvm::isa<LinearOp, OuterOp>(heavy);
}

void addLoweringPasses(Pipeline &pipeline, mlir::Operation *heavy, const Isa &isa,
                       int64_t rowLimit) {
  // A product next stores to the same rows, a panel further on. A weight's gradient next stores to
  // the same columns, a tile further down.
  if (auto linear = llvm::dyn_cast_if_present<LinearOp>(heavy); linear && rowLimit == anyRows) {
    prefetchStores(pipeline, blockWidth);
    // Its epilogue next reads a residual or a gate a tile further down. A whole panel of that would
    // not stay in the cache, as its rows fall into few sets.
    const Tile tile =
        chooseTile(isa, formatOf(linear.getWeight()).planProduct(isa, /*oneRow=*/false), anyRows);
    const int nextTile = tile.rows * static_cast<int>(pitchOf(linear.getType()));
    for (const mlir::Value operand : linear->getBlock()->getArguments())
      if (operand.getType() == linear.getType() && operand != linear.getInput())
        prefetchLoads(pipeline, Interface::nameOf(operand), nextTile);
  } else if (auto outer = llvm::dyn_cast_if_present<OuterOp>(heavy)) {
    const WeightFormat &format = outer.getInt16() ? int16Format() : f32Format();
    const Tile tile = chooseTile(isa, format.planProduct(isa, /*oneRow=*/false), anyRows);
    prefetchStores(pipeline, tile.rows * static_cast<int>(pitchOf(outer.getType())));
  }
  pacePrefetches(pipeline, rowLimit < anyRows ? Reads::Once : Reads::Repeatedly);
  if (isa.byteProduct == ByteProduct::Pairs)
    sumInSaturatingPairs(pipeline);
  else if (isa.byteProduct == ByteProduct::SignedPairs)
    sumEvenAndOddBytes(pipeline);
}

} // namespace heddle::cpu
