#include "compiler/host/RowBlocks.h"

#include "compiler/target/Layout.h"
#include "dialect/ops/Ops.h"

#include <llvm/Support/ThreadPool.h>

#include <future>

namespace heddle {

void forEachRowBlock(int64_t height, int64_t rowFloats, llvm::function_ref<void(RowRange)> work) {
  // A block should fit a core's cache. Fewer threads run if wide rows make the blocks large.
  constexpr int64_t blockFloats = 1 << 18, floatsInFlight = 1 << 26;
  const int64_t rows = llvm::alignTo(llvm::divideCeil(blockFloats, rowFloats), blockWidth);
  if (height <= rows)
    return work({0, height});
  const int64_t cores = llvm::hardware_concurrency().compute_thread_count();
  const int64_t threads = std::clamp<int64_t>(floatsInFlight / (rows * rowFloats), 1, cores);

  // A packaged task carries an exception past the pool's frames.
  std::vector<std::packaged_task<void()>> tasks;
  std::vector<std::future<void>> outcomes;
  for (int64_t first = 0; first < height; first += rows) {
    const RowRange block = {first, std::min(rows, height - first)};
    outcomes.push_back(tasks.emplace_back([=] { work(block); }).get_future());
  }
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(threads));
  for (auto &task : tasks)
    pool.async([&] { task(); });
  for (auto &outcome : outcomes)
    outcome.get();
}

reference::Matrix readRows(const Weights &weights, const std::string &name, mlir::Type type,
                           RowRange rows) {
  reference::Matrix matrix;
  matrix.height = rows.count;
  matrix.width = widthOf(type);
  matrix.elements = weights(name, rows.first * matrix.width, rows.count * matrix.width);
  return matrix;
}

bool worksByRow(mlir::Operation *op) {
  return mlir::isa<ParameterOp, MapOp, ReduceOp, ReduceGroupsOp, SliceOp, ConcatOp, RotateOp,
                   QuantizeOp, QuantizeI4Op, PackOp>(op);
}

bool readsByRow(mlir::Operation *op, mlir::Value input) {
  return worksByRow(op) && heightOf(input.getType()) == heightOf(op->getResult(0).getType());
}

} // namespace heddle
