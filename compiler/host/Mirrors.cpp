#include "compiler/host/Mirrors.h"

#include "dialect/ops/Ops.h"

#include <mlir/IR/OwningOpRef.h>

using namespace mlir;

namespace heddle {

static Domain mirrored(Domain domain) {
  const Domain side =
      domain == Domain::Source || domain == Domain::SourceCache ? Domain::Target : Domain::Source;
  return domain == Domain::Source || domain == Domain::Target ? side : cacheOf(side);
}

func::FuncOp findMirror(func::FuncOp kernel) {
  // A kernel that reads other tokens has its side built in, as the offset of their list in a row.
  const Size rows = rowCountOf(kernel.getFunctionType());
  if (rows.kind != Size::Kind::Rows || static_cast<Domain>(rows.value) != Domain::Source ||
      llvm::any_of(kernel.front(), llvm::IsaPred<AttendingOpInterface, HistoryOpInterface>))
    return nullptr;

  AttrTypeReplacer replacer;
  replacer.addReplacement(
      [](RowsAttr rows) { return RowsAttr::get(rows.getContext(), mirrored(rows.getDomain())); });
  replacer.addReplacement([](SequencesType type) {
    return SequencesType::get(type.getContext(), mirrored(type.getSide()));
  });
  OwningOpRef<func::FuncOp> image = kernel.clone();
  replacer.recursivelyReplaceElementsIn(*image, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);

  for (func::FuncOp other : kernel->getParentOfType<ModuleOp>().getOps<func::FuncOp>())
    if (other.isPrivate() && other.getFunctionType() == image->getFunctionType() &&
        OperationEquivalence::isRegionEquivalentTo(&other.getBody(), &image->getBody(),
                                                   OperationEquivalence::IgnoreLocations))
      return other;
  return nullptr;
}

Signature mirrored(Signature signature) {
  const auto mirror = [](Size &size) {
    using enum Size::Kind;
    if (size.kind == Rows || size.kind == Capacity || size.kind == Table)
      size = Size(size.kind, mirrored(static_cast<Domain>(size.value)));
  };
  llvm::for_each(signature.scalars, mirror);
  for (BufferArgument &buffer : signature.buffers)
    for (Dimension &dimension : buffer.dimensions)
      mirror(dimension.extent);
  return signature;
}

} // namespace heddle
