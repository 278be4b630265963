#pragma once

#include "compiler/target/WeightFormat.h"

namespace heddle {

/// A format whose weights are multiplied as signed bytes, with a scale for each output. Activations
/// become unsigned bytes with a scale and a zero point for each row, so that no token affects
/// another. Both are rotated first, which spreads their outliers:
///
///     linear(x, w) -> (linear(xq, wq) - zero * sum(wq)) * wScale * xScale
class ByteFormat : public WeightFormat {
public:
  [[nodiscard]] mlir::Value quantizeProduct(LinearOp op) const override;
  [[nodiscard]] mlir::Value quantizeEmbedding(EmbedOp op) const override;

protected:
  /// As in `heddle.quantize`.
  struct QuantizedWeight {
    mlir::Value values, scales, sums;
  };

  /// Builds the op that rounds a weight, which has been rotated.
  [[nodiscard]] virtual QuantizedWeight round(mlir::OpBuilder &builder,
                                              mlir::Value rotated) const = 0;
};

} // namespace heddle
