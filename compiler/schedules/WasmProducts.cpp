// The schedule of a matrix product in WebAssembly. It has no prefetches and one thread, and its
// narrow vectors leave it bound by arithmetic even for a few rows. The engine allocates the
// registers, and does so less tightly than LLVM.
#include "compiler/kernels/Products.h"
#include "compiler/schedules/Schedules.h"

using namespace Halide;

namespace heddle::wasm {
namespace {

using cpu::keep;

/// An engine keeps a register or two for itself, and needs temporaries for a dot product. So only
/// half of the registers hold sums. One row takes a cache line of the panel, or two, in each step.
cpu::Tile chooseTile(const Isa &isa, int64_t rowLimit) {
  const int sums = isa.registers / 2, rows = rowLimit == 1 ? 1 : 4;
  return {rows, sums / rows};
}

/// Sums `total` over k in whole vectors, all of which stay in registers.
Stage sumInRegisters(Func &total, const LinearKernel &kernel, const Isa &isa, const Var &vector,
                     const Var &outer) {
  const Var lane = kernel.lane;
  total.vectorize(lane, isa.lanes).unroll(lane).unroll(outer);
  Stage step = total.update();
  step.split(lane, vector, lane, isa.lanes).reorder(kernel.k.x, lane, vector, outer, kernel.k.y);
  if (kernel.group > 1)
    step.atomic().vectorize(kernel.k.x);
  return step.vectorize(lane).unroll(vector).unroll(outer);
}

/// A strip reads a little of each of the panel's cache lines, and would wait for memory at every
/// one. This copy stands in for a prefetch: it reads them in order, which the processor foresees.
void copyPanel(Func &weight, const Var &lane, const Isa &isa, const LoopLevel &eachPanel) {
  const int perVector = isa.lanes * 4 / weight.type().bytes();
  keep(weight, eachPanel).vectorize(lane, perVector).unroll(lane);
}

void schedule(LinearKernel &kernel, const Isa &isa, int64_t rowLimit) {
  const Var lane = kernel.lane, panel = kernel.block, row = kernel.row;
  const Var strip("strip"), vector("vector"), element("element");
  const RVar tiles("tiles"), tileRow("tile_row");
  const ProductPlan &plan = kernel.plan;
  const cpu::Tile tile = chooseTile(isa, rowLimit);
  const int width = tile.vectors * isa.lanes / (plan.sumsHalves ? 2 : 1);

  // A panel comes from memory once, and then serves every row from the cache.
  Func &output = kernel.result.output;
  output.update()
      .split(lane, strip, lane, width)
      .split(kernel.result.rows, tiles, tileRow, tile.rows, TailStrategy::GuardWithIf)
      .reorder(lane, tileRow, strip, tiles, panel)
      .vectorize(lane)
      .unroll(tileRow)
      .never_partition_all();
  const LoopLevel eachPanel(output, panel), eachTile(output, tiles), eachStrip(output, strip);

  Func &sums = plan.sumsHalves ? kernel.halves : kernel.sum;
  sumInRegisters(keep(sums, eachStrip).bound_extent(row, tile.rows), kernel, isa, vector, row);
  if (plan.unpacksPanel)
    cpu::unpackPanel(kernel.weight, kernel, isa, eachPanel);
  // For several rows the copy also widens the weights, which spares every tile that work.
  if (plan.sumsHalves && tile.rows > 1)
    copyPanel(kernel.widened, lane, isa, eachPanel);
  else if (!plan.unpacksPanel)
    copyPanel(kernel.weight, lane, isa, eachPanel);
  if (plan.signedInput)
    sumInRegisters(keep(kernel.weightSum, eachPanel), kernel, isa, vector, panel);
  if (plan.signedInput || plan.sumsHalves)
    keep(kernel.input, eachTile)
        .bound_extent(row, tile.rows)
        .vectorize(kernel.column, isa.lanes * 4, TailStrategy::RoundUp);
  // In this form a group is one broadcast, though its halves go to different sums.
  if (plan.sumsHalves)
    keep(kernel.repeated, {sums, vector})
        .split(lane, lane, element, kernel.group, TailStrategy::RoundUp)
        .vectorize(element)
        .vectorize(lane);
}

} // namespace

bool defineProduct(mlir::Operation *heavy, Interface &interface, const Isa &isa, int64_t rowLimit) {
  auto linear = llvm::dyn_cast<LinearOp>(heavy);
  if (!linear)
    return false;
  LinearKernel kernel(linear, interface,
                      formatOf(linear.getWeight()).planProduct(isa, /*oneRow=*/rowLimit == 1));
  schedule(kernel, isa, rowLimit);
  return true;
}

} // namespace heddle::wasm
