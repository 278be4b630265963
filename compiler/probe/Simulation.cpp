#include "compiler/probe/Simulation.h"

#include "compiler/probe/StreamedForward.h"
#include "compiler/target/WeightFormat.h"
#include "compiler/transforms/ExactWeights.h"
#include "compiler/transforms/Passes.h"
#include "dialect/ir/Diagnostics.h"
#include "dialect/ops/Functions.h"
#include "runtime/support/Error.h"

#include <mlir/Pass/PassManager.h>
#include <mlir/Transforms/Passes.h>

#include <cmath>

namespace heddle {
namespace {

/// Runs `passes` on `module`, and then simplifies it as the pipeline does.
template <class... Passes>
void rewrite(mlir::ModuleOp module, Passes... passes) {
  const FirstError error(module.getContext());
  mlir::PassManager manager(module.getContext());
  (manager.addPass(std::move(passes)), ...);
  manager.addPass(mlir::createCSEPass());
  manager.addPass(mlir::createCanonicalizerPass());
  if (failed(manager.run(module)))
    throw Error("{}", error.message());
}

llvm::SmallVector<mlir::Operation *> quantizedOps(mlir::ModuleOp module) {
  llvm::SmallVector<mlir::Operation *> ops;
  ExactWeights exact(module);
  for (mlir::Operation &op : findForward(module).front())
    if (const mlir::Value weight = quantizableWeightOf(&op); weight && !exact.contains(weight))
      ops.push_back(&op);
  return ops;
}

/// The mean over columns of noise / (noise + signal). A column's signal is how it varies among the
/// tokens. Each column counts alike, as later layers may scale a small one up.
double noiseShareOf(const reference::Matrix &actual, const reference::Matrix &expected) {
  double total = 0;
  for (int64_t c = 0; c < expected.width; c++) {
    double mean = 0, signal = 0, noise = 0;
    for (int64_t r = 0; r < expected.height; r++)
      mean += expected(r, c);
    mean /= static_cast<double>(expected.height);
    for (int64_t r = 0; r < expected.height; r++) {
      const double deviation = expected(r, c) - mean, error = actual(r, c) - expected(r, c);
      signal += deviation * deviation;
      noise += error * error;
    }
    if (noise != 0)
      total += std::isfinite(noise) ? noise / (noise + signal) : 1;
  }
  return total / static_cast<double>(expected.width);
}

} // namespace

Simulation::Simulation(mlir::ModuleOp definition, Weights weights, reference::Batch batch)
    : module(definition.clone()), weights(std::move(weights)), batch(std::move(batch)) {
  rewrite(*module, createDisableDropout());
}

llvm::MapVector<llvm::StringRef, llvm::SmallVector<mlir::Operation *>>
Simulation::quantizedParameters() const {
  llvm::MapVector<llvm::StringRef, llvm::SmallVector<mlir::Operation *>> uses;
  for (mlir::Operation *op : quantizedOps(*module))
    for (const llvm::StringRef name : parametersBehind(quantizableWeightOf(op)))
      uses[name].push_back(op);
  return uses;
}

reference::Matrix Simulation::exactLogits() const { return streamForward(*module, weights, batch); }

reference::Matrix Simulation::logitsKeeping(llvm::ArrayRef<llvm::StringRef> kept) const {
  const mlir::OwningOpRef<mlir::ModuleOp> copy = module.get().clone();
  ExactWeights::add(*copy, kept);
  rewrite(*copy, createRoundCachesToBf16(), createQuantize());
  return streamForward(*copy, weights, batch);
}

llvm::DenseMap<llvm::StringRef, double> Simulation::noiseShares() const {
  // Each op gets its int8 form in front of it, whose result no other op reads.
  const mlir::OwningOpRef<mlir::ModuleOp> copy = module.get().clone();
  const WeightFormat *chosen = findFormat(ModelInfo::read(*copy).weightFormat);
  const WeightFormat *format = chosen != nullptr ? chosen : &int8Format();
  llvm::DenseMap<mlir::Value, mlir::Value> originals;
  for (mlir::Operation *op : quantizedOps(*copy)) {
    auto linear = mlir::dyn_cast<LinearOp>(op);
    originals[linear ? format->quantizeProduct(linear)
                     : format->quantizeEmbedding(mlir::cast<EmbedOp>(op))] = op->getResult(0);
  }

  llvm::DenseMap<llvm::StringRef, double> shares;
  mlir::Value awaited;
  reference::Matrix inInt8;
  streamForward(*copy, weights, batch, [&](mlir::Value value, const reference::Matrix &matrix) {
    if (value == awaited) {
      const double share = noiseShareOf(std::exchange(inInt8, {}), matrix);
      for (const llvm::StringRef name :
           parametersBehind(quantizableWeightOf(value.getDefiningOp())))
        shares[name] = std::max(shares[name], share);
    } else if (originals.contains(value)) {
      awaited = originals.at(value);
      inInt8 = matrix;
    }
  });
  return shares;
}

} // namespace heddle
