// The formats in which weights are stored and multiplied. Each is one file of this folder, which
// says how its weights are made and how an instruction set multiplies them. Passes, kernels and
// schedules ask the format, and never tell one from another themselves.
#pragma once

#include "compiler/target/Isa.h"
#include "dialect/ops/Ops.h"

namespace heddle {

/// How one instruction set multiplies the weights of one format. All plans give the same result.
struct ProductPlan {
  /// The vector registers that a step of the product needs besides those of its weights and sums.
  /// One holds the broadcast input, and any others hold temporaries and constants.
  int scratchRegisters = 1;
  /// The registers that one vector of an operand, or of scratch, takes up.
  int registersPerVector = 1;
  /// The groups whose products are added to each other before they are added to the sum.
  int groupsPerStep = 1;
  /// Whether each instruction reads its weights from the cache, so that they take no registers.
  bool rereadsWeights = false;
  /// Whether the unsigned input is made signed, for a machine that cannot mix signs.
  bool signedInput = false;
  /// Whether the input is widened to 16 bits, and each half of a group has a sum of its own. The
  /// weights then stay in their order when they are widened, and need no shuffle.
  bool sumsHalves = false;
  /// Whether the weights are so small that a CPU's cache holds a panel while all rows go through
  /// it. If not, the rows go through it in bands.
  bool panelStaysInCache = false;
  /// For weights whose blocks have multipliers: the bits in which a block's products are summed,
  /// before its multiplier is applied to that sum. With 0, it is applied to each weight instead.
  int blockSumBits = 0;
  /// Whether a panel is unpacked into bytes once, for all rows to read.
  bool unpacksPanel = false;
};

class WeightFormat {
public:
  virtual ~WeightFormat() = default;

  /// Its name in the IR, and in the option of the pass `quantize`.
  [[nodiscard]] virtual llvm::StringRef id() const = 0;
  /// What the IR says of the weights that are stored in this format.
  [[nodiscard]] virtual WeightFormatAttr describe(mlir::MLIRContext *context) const = 0;

  /// Builds, before `op`, what computes its result from a weight in this format: the ops that
  /// quantise and pack the weight, the product, and any scaling. `op` is in f32, and a format that
  /// leaves it so returns its result.
  [[nodiscard]] virtual mlir::Value quantizeProduct(LinearOp op) const { return op; }
  /// The same for a lookup of tokens, so that a tied table is stored once.
  [[nodiscard]] virtual mlir::Value quantizeEmbedding(EmbedOp op) const { return op; }

  /// The plan for calls of one row, or else of any number.
  [[nodiscard]] virtual ProductPlan planProduct(const Isa &isa, bool oneRow) const = 0;

  /// Lays out `values`, which have this format's elements, and does so right after they are made.
  [[nodiscard]] mlir::Value pack(mlir::Value values) const;
};

const WeightFormat &f32Format();
const WeightFormat &int16Format();
const WeightFormat &int8Format();
/// Its steps are a quarter finer, and on AVX2 its products need a third more multiplications.
const WeightFormat &int8PairsFormat();
/// It leaves the output layer, the embeddings and shared values in int8.
const WeightFormat &int4Format();

/// Has the pass `quantize` give `module` this format.
void chooseFormat(mlir::ModuleOp module, const WeightFormat &format);

/// The format of that `id`, or null.
const WeightFormat *findFormat(llvm::StringRef id);
/// The format of a weight that one of them has packed.
const WeightFormat &formatOf(mlir::Value weight);

} // namespace heddle
