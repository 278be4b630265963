// A lowered model as its author should see it: its kernels in order, with repeated layers folded.
#pragma once

#include "compiler/target/Costs.h"

#include <mlir/IR/BuiltinOps.h>

#include <set>
#include <string>
#include <vector>

namespace heddle {

/// What kernels do for one token.
struct TokenCost {
  /// Attention's work depends on the number of keys, which is taken to be this.
  static constexpr int64_t keys = 32;

  int64_t operations = 0;
  /// The bytes that all tokens of a call share, which are weights; and the rest.
  int64_t weightBytes = 0, otherBytes = 0;

  void add(const KernelCosts &costs) {
    operations += costs.operations.perRow + keys * costs.operations.perKey;
    weightBytes += costs.bytes.fixed;
    otherBytes += costs.bytes.perRow + keys * costs.bytes.perKey;
  }
};

struct Outline {
  /// `module` has been through the whole pipeline.
  explicit Outline(mlir::ModuleOp module);

  /// The calls of a kernel at one place in each of some layers.
  struct Kernel {
    std::string ops, lines;
    std::vector<std::string> parameters;
    bool isProduct = false, readsOtherTokens = false;
    /// Of its widest result, or 0 if that varies.
    int64_t width = 0;
    /// Of the first call.
    TokenCost cost;
    /// The kernels whose results it reads, as indices of `kernels`. One that is not earlier is in
    /// the layer before.
    std::set<size_t> inputs;
  };

  /// Those of `kernels` from `first` up to `end`, which run `times` times over.
  struct Layer {
    size_t first, end, times;
  };

  struct Function {
    std::string name, side;
    std::vector<Layer> layers;
    /// Of all its calls.
    TokenCost cost;
    int64_t calls = 0, cacheBytes = 0;
  };

  std::vector<Kernel> kernels;
  std::vector<Function> functions;
  int64_t parameterCount = 0, weightBytes = 0;
};

/// "512", "32.8 k", "1.05 M".
std::string inFewDigits(int64_t number);

/// A table for a terminal.
std::string tabulate(const Outline &outline);

/// The text of an SVG file.
std::string draw(const Outline &outline);

} // namespace heddle
