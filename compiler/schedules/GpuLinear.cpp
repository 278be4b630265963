#include "compiler/schedules/Gpu.h"
#include "compiler/schedules/LoadAhead.h"
#include "compiler/schedules/ThreadPrivate.h"

#include <numeric>

using namespace Halide;

namespace heddle {
namespace {

/// 32-bit words in the widest load, 16 bytes.
constexpr int words = 4;

/// A block's share of the result, a thread's share of that, and the groups of k that the block
/// brings into shared memory at a time.
struct Tile {
  int rows, columns;
  int threadRows, threadColumns;
  int depth;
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
/// `inner`.
void stage(Func func, const LoopLevel &level, const Var &inner, const Var &outer, int width,
           int threadsX, int threadsY) {
  const Var element("element"), all("all"), round("round"), x("x"), y("y");
  func.compute_at(level)
      .store_in(MemoryType::GPUShared)
      .split(inner, inner, element, width)
      .fuse(inner, outer, all)
      .split(all, round, all, threadsX * threadsY, TailStrategy::GuardWithIf)
      .split(all, y, x, threadsX)
      .reorder(element, round, x, y)
      .vectorize(element)
      .unroll(round)
      .gpu_threads(x, y);
}

/// strict_lt(a, b) -> a < b. Halide's OpenCL back end fails on a vector of strict comparisons, and
/// after lowering there is no simplifier left to guard them from.
class RelaxComparisons : public Internal::IRMutator {
  using IRMutator::visit;

  Expr visit(const Internal::Call *op) override {
    if (op->is_strict_float_intrinsic() && op->type.is_bool())
      return mutate(Internal::unstrictify_float(op));
    return IRMutator::visit(op);
  }
};

} // namespace

std::vector<int64_t> GpuScheduler::rowLimits(LinearOp op) const {
  std::vector<int64_t> limits;
  for (const Tile &tile : llvm::drop_begin(tiles))
    if (const int64_t rows = rowsToFill(tile, widthOf(op.getType())); rows <= mostRows)
      limits.push_back(rows - 1);
  limits.push_back(anyRows);
  return limits;
}

void GpuScheduler::schedule(LinearKernel &kernel, int64_t rowLimit) const {
  const Tile &tile = chooseTile(std::min(rowLimit, mostRows), kernel.columns);
  const int depth = std::gcd(tile.depth, kernel.groups), unrolled = std::gcd(words, depth);
  const int threadsX = tile.columns / tile.threadColumns, threadsY = tile.rows / tile.threadRows;
  const Var lane = kernel.lane, row = kernel.row;
  const Var strip("strip"), run("run"), x("x"), y("y"), word("word");
  const RVar band("band"), threadRow("thread_row"), rowY("y"), slab("slab"), step("step"), k("k");

  // A thread's columns are runs of one load each, with the other threads' in between, so that a
  // warp reads and writes consecutive addresses.
  const auto splitColumns = [&](Stage stage) {
    return stage.split(lane, run, word, threadsX * words).split(word, x, word, words);
  };
  Func &output = kernel.result.output;
  splitColumns(output.update().split(lane, strip, lane, tile.columns))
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

  // The sums outlive the barriers of the loop over k, so they are the block's; ThreadPrivate then
  // leaves each thread with its own.
  Func &sum = kernel.sum;
  sum.compute_at(output, strip).store_in(MemoryType::Register).bound_extent(row, tile.rows);
  splitColumns(sum)
      .split(row, y, row, tile.threadRows)
      .reorder(word, run, row, x, y)
      .unroll(word)
      .unroll(run)
      .unroll(row)
      .gpu_threads(x, y);
  Stage update = splitColumns(sum.update())
                     .split(row, y, row, tile.threadRows)
                     .split(kernel.k.y, slab, step, depth)
                     .split(step, step, k, unrolled)
                     .reorder(kernel.k.x, word, row, run, k, step, x, y, slab);
  if (kernel.group > 1 && isa.byteProduct == ByteProduct::Quads)
    update.atomic().vectorize(kernel.k.x);
  else
    update.unroll(kernel.k.x);
  update.unroll(word).unroll(run).unroll(row).unroll(k).gpu_threads(x, y);

  const LoopLevel eachSlab(sum, slab), eachStep(sum, step);
  const int group = kernel.group;
  stage(kernel.input, eachSlab, kernel.column, row, unrolled * group, threadsX, threadsY);
  stage(kernel.weight, eachSlab, lane, kernel.column, words * group, threadsX, threadsY);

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

void GpuScheduler::addLoweringPasses(Pipeline &pipeline) const {
  pipeline.add_custom_lowering_pass(new LoadAhead);
  pipeline.add_custom_lowering_pass(new ThreadPrivate);
  pipeline.add_custom_lowering_pass(new RelaxComparisons);
}

} // namespace heddle
