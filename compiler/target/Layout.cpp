#include "compiler/target/Layout.h"

#include "dialect/ops/Ops.h"

#include <llvm/Support/MathExtras.h>
#include <mlir/IR/TypeUtilities.h>

namespace heddle {

int64_t pitchOf(mlir::Type type) {
  if (isConstant(type) && packingOf(type)) {
    const bool ofBytes = mlir::getElementTypeOrSelf(type).isInteger(8);
    return llvm::alignTo(widthOf(type), ofBytes ? QuantizeOp::run : packingOf(type).getGroup());
  }
  // A constant column is as long as a vocabulary, and only ever read one element at a time.
  if (isConstant(type) && widthOf(type) == 1)
    return 1;
  return llvm::alignTo(widthOf(type), blockWidth);
}

int extentOf(mlir::Type type) { return widthOf(type) == 1 ? 1 : static_cast<int>(pitchOf(type)); }

int64_t rowBytesOf(mlir::Type type) {
  return pitchOf(type) * cast<mlir::ShapedType>(type).getElementTypeBitWidth() / 8;
}

int64_t bytesOf(mlir::Type type) {
  const int64_t panel = packingOf(type) ? packingOf(type).getPanel() : 1;
  return llvm::alignTo(heightOf(type), panel) * rowBytesOf(type);
}

} // namespace heddle
