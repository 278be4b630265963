#include "compiler/target/Layout.h"

#include "compiler/target/Signature.h"

#include <llvm/Support/MathExtras.h>

namespace heddle {

bool hasMultipliers(mlir::Type type) {
  return isConstant(type) && packingOf(type) &&
         packingOf(type).getFormat().getScales() == ScaleLayout::PerBlock;
}

int64_t pitchOf(mlir::Type type) {
  if (isConstant(type) && packingOf(type))
    return llvm::alignTo(widthOf(type), packingOf(type).getFormat().getBlock());
  // A constant column is as long as a vocabulary, and only ever read one element at a time.
  if (isConstant(type) && widthOf(type) == 1)
    return 1;
  return llvm::alignTo(widthOf(type), blockWidth);
}

int extentOf(mlir::Type type) { return widthOf(type) == 1 ? 1 : static_cast<int>(pitchOf(type)); }

int64_t rowBytesOf(mlir::Type type) {
  if (hasMultipliers(type))
    return pitchOf(type) / packingOf(type).getFormat().getBlock() * int4_layout::blockBytes /
           blockWidth;
  return pitchOf(type) * cast<mlir::ShapedType>(type).getElementTypeBitWidth() / 8;
}

int64_t bytesOf(mlir::Type type) {
  const int64_t panel = packingOf(type) ? packingOf(type).getPanel() : 1;
  return llvm::alignTo(heightOf(type), panel) * rowBytesOf(type);
}

Size rowCountOf(mlir::FunctionType kernel) {
  for (const mlir::Type type :
       llvm::concat<const mlir::Type>(kernel.getResults(), kernel.getInputs()))
    if (domainOf(type))
      return Size(Size::Kind::Rows, sideOf(type));
  return heightOf(kernel.getResult(0));
}

} // namespace heddle
