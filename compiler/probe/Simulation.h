#pragma once

#include "compiler/target/WeightFormat.h"
#include "dialect/reference/Interpreter.h"

#include <llvm/ADT/MapVector.h>
#include <mlir/IR/OwningOpRef.h>

namespace heddle {

/// Computes what a model would on one batch with any of its weights in int8, without compiling it.
/// Each call is one pass over the weights, and throws Error if it cannot be made.
class Simulation {
public:
  /// Works on a copy of `definition`, which holds `@forward`.
  Simulation(mlir::ModuleOp definition, Weights weights, reference::Batch batch);

  /// The parameters that a build quantises, in the order of their first use, each with its uses.
  /// This reads no weights.
  [[nodiscard]] llvm::MapVector<llvm::StringRef, llvm::SmallVector<mlir::Operation *>>
  quantizedParameters() const;

  /// Quantises to `format` from now on.
  void use(const WeightFormat &format) { chooseFormat(*module, format); }

  /// The logits of a build in f32.
  [[nodiscard]] reference::Matrix exactLogits() const;

  /// The logits of a build in int8 that also keeps the parameters `kept` in f32.
  [[nodiscard]] reference::Matrix logitsKeeping(llvm::ArrayRef<llvm::StringRef> kept) const;

  /// For each quantised parameter, the share of its op's result that is noise in int8, given exact
  /// inputs. It lies between 0 and 1, and is that of the worst op if there are several.
  [[nodiscard]] llvm::DenseMap<llvm::StringRef, double> noiseShares() const;

private:
  mlir::OwningOpRef<mlir::ModuleOp> module;
  Weights weights;
  reference::Batch batch;
};

} // namespace heddle
