#include "compiler/host/WeightImage.h"

#include "compiler/target/Layout.h"
#include "compiler/transforms/MemoryPlan.h"
#include "dialect/ir/Diagnostics.h"
#include "runtime/support/Error.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <cmath>
#include <cstring>

namespace heddle {

template <class Element>
static void layOut(const reference::Matrix &matrix, mlir::Type type, char *bytes) {
  // Row-major is the packed layout with panels of one row.
  const PackedAttr packing = packingOf(type);
  const int64_t panel = packing ? packing.getPanel() : 1, group = packing ? packing.getGroup() : 1;
  const int64_t pitch = pitchOf(type);
  for (int64_t n = 0; n < matrix.height; n++) {
    const int64_t start = n / panel * panel * pitch + n % panel * group;
    for (int64_t k = 0; k < matrix.width; k++) {
      const auto element = static_cast<Element>(matrix(n, k));
      const int64_t index = start + k / group * group * panel + k % group;
      std::memcpy(bytes + index * sizeof element, &element, sizeof element);
    }
  }
}

std::string buildWeightImage(mlir::ModuleOp module, const reference::Weights &weights) {
  const auto offsets = weightOffsets(module);
  const auto constants =
      module.lookupSymbol<mlir::func::FuncOp>("prepare").front().getTerminator()->getOperands();
  const auto matrices = reference::Interpreter(module, weights).run("prepare");

  std::string image(offsets.back(), '\0');
  for (const auto &[constant, matrix, offset] : llvm::zip(constants, matrices, offsets)) {
    if (!llvm::all_of(matrix.elements, [](float x) { return std::isfinite(x); }))
      throw Error("{}: this constant of {} has elements that are not finite",
                  sourceLine(constant.getLoc()), describe(constant.getType()));
    const mlir::Type element = cast<mlir::ShapedType>(constant.getType()).getElementType();
    if (element.isF32())
      layOut<float>(matrix, constant.getType(), &image[offset]);
    else if (element.isInteger(16))
      layOut<int16_t>(matrix, constant.getType(), &image[offset]);
    else
      layOut<int8_t>(matrix, constant.getType(), &image[offset]);
  }
  return image;
}

std::string buildValueImage(mlir::ModuleOp module, const reference::Weights &weights) {
  const ImageLayout layout(module);
  std::string image(layout.bytes, '\0');
  for (const auto &[name, type, offset] : layout.parameters) {
    reference::Matrix values(heightOf(type), widthOf(type));
    values.elements = weights(name);
    layOut<float>(values, type, &image[offset]);
  }
  return image;
}

} // namespace heddle
