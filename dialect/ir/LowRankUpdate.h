// The mark on a product whose frozen weight W is to be trained as W + scale * B A, which is LoRA
// (Hu et al., 2021). The pass `apply-adapters` puts it into effect.
#pragma once

#include <mlir/IR/Builders.h>

#include <optional>

namespace heddle {

struct LowRankUpdate {
  static constexpr llvm::StringLiteral attributeName = "heddle.adapter";

  /// The names of the parameters A, of [rank, inputs], and B, of [outputs, rank].
  mlir::StringAttr down, up;
  mlir::FloatAttr scale;

  void mark(mlir::Operation *product) const {
    mlir::Builder b(product->getContext());
    product->setAttr(attributeName,
                     b.getDictionaryAttr({b.getNamedAttr("down", down), b.getNamedAttr("up", up),
                                          b.getNamedAttr("scale", scale)}));
  }

  /// Removes the mark from `product`, if it has one. What a malformed mark lacks is null.
  static std::optional<LowRankUpdate> takeFrom(mlir::Operation *product) {
    auto mark = llvm::dyn_cast_if_present<mlir::DictionaryAttr>(product->removeAttr(attributeName));
    if (!mark)
      return std::nullopt;
    return LowRankUpdate{mark.getAs<mlir::StringAttr>("down"), mark.getAs<mlir::StringAttr>("up"),
                         mark.getAs<mlir::FloatAttr>("scale")};
  }
};

} // namespace heddle
