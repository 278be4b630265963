// The schedules of matrix products on a GPU.
#include "compiler/kernels/Products.h"
#include "compiler/schedules/Schedules.h"
#include "compiler/target/Layout.h"
#include "runtime/Program.h"

#include <numeric>

using namespace Halide;

namespace heddle::gpu {

namespace {

/// 32-bit words in the widest load, 16 bytes.
constexpr int words = 4;

/// A block's share of the result, a thread's share of that, and the groups of k that the block
/// brings into shared memory at a time.
struct Tile {
  int rows, columns;
  int threadRows, threadColumns;
  int depth;

  [[nodiscard]] int threadsX() const { return columns / threadColumns; }
  [[nodiscard]] int threadsY() const { return rows / threadRows; }
};

/// From small to large, with four warps each. A larger tile reads shared memory less often for each
/// product, and a smaller one makes more blocks, and waits for memory fewer times.
constexpr std::array<Tile, 4> tiles = {{
    {16, 32, 1, 4, 128},
    {32, 64, 4, 4, 64},
    {64, 64, 8, 4, 32},
    {128, 64, 8, 8, 32},
}};

/// The fewest rows for which `tile` makes enough blocks to occupy a large GPU twice over.
int64_t rowsToFill(const Tile &tile, int64_t columns) {
  constexpr int64_t blocks = 256;
  return llvm::divideCeilSigned(blocks, llvm::divideCeilSigned(columns, tile.columns)) * tile.rows;
}

/// Calls of more rows are too rare to be worth compiling a form for.
constexpr int64_t mostRows = 8000;

const Tile &chooseTile(int64_t rows, int64_t columns) {
  const auto fills = [&](const Tile &tile) { return rowsToFill(tile, columns) <= rows; };
  const auto largest = std::ranges::find_if(tiles.rbegin(), tiles.rend(), fills);
  return largest == tiles.rend() ? tiles.front() : *largest;
}

/// Has a block's threads copy `func` to shared memory together, in vectors of `width` along
/// `inner`. If it `isUnpacked` on the way, its elements go one by one: Halide's LLVM aborts on
/// those vectors of bytes for CUDA.
void stage(Func func, const LoopLevel &level, const Var &inner, const Var &outer, int width,
           const Tile &tile, bool isUnpacked = false) {
  const Var element("element"), all("all"), round("round"), x("x"), y("y");
  func.compute_at(level)
      .store_in(MemoryType::GPUShared)
      .split(inner, inner, element, width)
      .fuse(inner, outer, all)
      .split(all, round, all, tile.threadsX() * tile.threadsY(), TailStrategy::GuardWithIf)
      .split(all, y, x, tile.threadsX())
      .reorder(element, round, x, y)
      .unroll(round)
      .gpu_threads(x, y);
  isUnpacked ? func.unroll(element) : func.vectorize(element);
}

/// The loops that share a tile among a block's threads.
class TileLoops {
public:
  TileLoops(const Tile &tile, Var column, Var row)
      : tile(tile), column(std::move(column)), row(std::move(row)) {}

  const Var x{"x"}, y{"y"}, run{"run"}, word{"word"};

  /// A thread's columns are runs of one load each, with the other threads' in between, so that a
  /// warp reads and writes consecutive addresses.
  [[nodiscard]] Stage splitColumns(Stage stage) const {
    return stage.split(column, run, word, tile.threadsX() * words).split(word, x, word, words);
  }

  /// Gives each thread its share of a stage over one tile, unrolled.
  [[nodiscard]] Stage split(const Stage &stage) const {
    return splitColumns(stage)
        .split(row, y, row, tile.threadRows)
        .unroll(word)
        .unroll(run)
        .unroll(row);
  }

  /// The sums outlive the barriers of the loop over slabs, so they are the block's; a lowering pass
  /// then leaves each thread with its own.
  void keepSums(Func &sums, const LoopLevel &level) const {
    inRegisters(sums, level).bound_extent(column, tile.columns).bound_extent(row, tile.rows);
    split(sums).reorder(word, run, row, x, y).gpu_threads(x, y);
  }

private:
  const Tile &tile;
  Var column, row;
};

void schedule(LinearKernel &kernel, const Isa &isa, int64_t rowLimit, bool isInt4) {
  const Tile &tile = chooseTile(std::min(rowLimit, mostRows), kernel.columns);
  const int depth = std::gcd(tile.depth, kernel.steps), unrolled = std::gcd(words, depth);
  const Var lane = kernel.lane, row = kernel.row, strip("strip");
  const TileLoops loops(tile, lane, row);
  const Var x = loops.x, y = loops.y, run = loops.run, word = loops.word;
  const RVar band("band"), threadRow("thread_row"), rowY("y"), slab("slab"), step("step"), k("k");

  Func &output = kernel.result.output;
  loops.splitColumns(output.update().split(lane, strip, lane, tile.columns))
      .split(kernel.result.rows, band, threadRow, tile.rows, TailStrategy::GuardWithIf)
      .split(threadRow, rowY, threadRow, tile.threadRows)
      .reorder(word, run, threadRow, x, rowY, strip, band, kernel.block)
      .allow_race_conditions()
      .never_partition_all()
      .vectorize(word)
      .unroll(run)
      .unroll(threadRow)
      .gpu_threads(x, rowY)
      .gpu_blocks(strip, band, kernel.block);

  Func &sum = kernel.sum;
  loops.keepSums(sum, {output, strip});
  Stage update = loops.split(sum.update())
                     .split(kernel.k.y, slab, step, depth)
                     .split(step, step, k, unrolled)
                     .reorder(kernel.k.x, word, row, run, k, step, x, y, slab);
  if (kernel.group > 1 && isa.hasDotProduct())
    update.atomic().vectorize(kernel.k.x);
  else
    update.unroll(kernel.k.x);
  update.unroll(k).gpu_threads(x, y);

  const LoopLevel eachSlab(sum, slab), eachStep(sum, step);
  const int group = kernel.group;
  stage(kernel.input, eachSlab, kernel.column, row, unrolled * group, tile);
  stage(kernel.weight, eachSlab, lane, kernel.column, words * group, tile, /*isUnpacked=*/isInt4);

  // From there to registers, also in whole loads: a few k of each row, and a k of each run.
  kernel.input.in()
      .compute_at(eachStep)
      .store_in(MemoryType::Register)
      .vectorize(kernel.column)
      .unroll(row);
  kernel.weight.in()
      .compute_at(LoopLevel(sum, run))
      .store_in(MemoryType::Register)
      .vectorize(lane)
      .unroll(kernel.column);
}

// The same product, with the tokens for k. A block takes all of them through its tile.
void schedule(OuterKernel &kernel) {
  const Tile &tile = chooseTile(kernel.height, kernel.extent);
  const Var column = kernel.column, row = kernel.row, strip("strip"), band("band");
  const TileLoops loops(tile, column, row);
  const Var x = loops.x, y = loops.y, run = loops.run, word = loops.word;
  const RVar slab("slab"), k("k");

  Stage stores = kernel.output.update()
                     .split(column, strip, column, tile.columns, TailStrategy::GuardWithIf)
                     .split(row, band, row, tile.rows, TailStrategy::GuardWithIf);
  loops.split(stores)
      .reorder(word, run, row, x, y, kernel.runs, band, strip)
      .never_partition_all()
      .gpu_threads(x, y)
      .gpu_blocks(band, strip);
  if (kernel.extent > 1)
    stores.vectorize(word);

  Func &sum = kernel.partial;
  loops.keepSums(sum, {kernel.output, kernel.runs});
  loops.split(sum.update())
      .split(kernel.run, slab, k, tile.depth)
      .reorder(word, row, run, k, x, y, slab)
      .never_partition_all()
      .gpu_threads(x, y);
  for (Func operand : {kernel.left, kernel.right})
    stage(operand.bound_extent(row, tile.depth), {sum, slab}, column, row, words, tile);

  Func left = kernel.left.in(), right = kernel.right.in();
  inRegisters(left, {sum, k}).vectorize(column, std::min(words, tile.threadRows)).unroll(column);
  inRegisters(right, {sum, run}).vectorize(column);
}

} // namespace

std::vector<int64_t> rowLimits(LinearOp op) {
  std::vector<int64_t> limits;
  for (const Tile &tile : llvm::drop_begin(tiles))
    if (const int64_t rows = rowsToFill(tile, widthOf(op.getType())); rows <= mostRows)
      limits.push_back(rows - 1);
  limits.push_back(anyRows);
  return limits;
}

bool defineProduct(mlir::Operation *heavy, Interface &interface, const Isa &isa, int64_t rowLimit) {
  if (auto linear = llvm::dyn_cast<LinearOp>(heavy)) {
    LinearKernel kernel(linear, interface,
                        formatOf(linear.getWeight()).planProduct(isa, /*oneRow=*/rowLimit == 1));
    schedule(kernel, isa, rowLimit, hasMultipliers(linear.getWeight().getType()));
  } else if (auto outer = llvm::dyn_cast<OuterOp>(heavy)) {
    OuterKernel kernel(outer, interface, /*runLength=*/HEDDLE_ROW_GRANULE);
    schedule(kernel);
  }
  return llvm::isa<LinearOp, OuterOp>(heavy);
}

} // namespace heddle::gpu
