#include "dialect/ir/Types.h"

#include <llvm/Support/FormatVariadic.h>

using namespace mlir;

namespace heddle {

std::optional<Domain> domainOf(Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    if (auto rows = dyn_cast_if_present<RowsAttr>(tensor.getEncoding()))
      return rows.getDomain();
  return std::nullopt;
}

Domain sideOf(Type type) {
  const auto domain = domainOf(type);
  return domain == Domain::Source || domain == Domain::SourceCache ? Domain::Source
                                                                   : Domain::Target;
}

Domain cacheOf(Domain side) {
  return side == Domain::Source ? Domain::SourceCache : Domain::TargetCache;
}

bool isConstant(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.hasStaticShape() && tensor.getNumElements() > 0 && !domainOf(type) &&
         (tensor.getRank() == 1 || tensor.getRank() == 2);
}

static bool hasRowsIn(Type type, Domain source, Domain target) {
  if (domainOf(type) != source && domainOf(type) != target)
    return false;
  auto tensor = cast<RankedTensorType>(type);
  return tensor.getRank() == 2 && tensor.isDynamicDim(0) && tensor.getDimSize(1) > 0;
}

bool isActivation(Type type) { return hasRowsIn(type, Domain::Source, Domain::Target); }
bool isCache(Type type) { return hasRowsIn(type, Domain::SourceCache, Domain::TargetCache); }

bool isSettings(Type type) {
  return isConstant(type) && heightOf(type) == 1 && widthOf(type) == settingCount;
}

PackedAttr packingOf(Type type) {
  return dyn_cast_if_present<PackedAttr>(cast<RankedTensorType>(type).getEncoding());
}

int64_t heightOf(Type type) {
  auto tensor = cast<RankedTensorType>(type);
  return tensor.getRank() == 1 ? 1 : tensor.getDimSize(0);
}

int64_t widthOf(Type type) { return cast<RankedTensorType>(type).getShape().back(); }

RankedTensorType rowsType(Domain domain, int64_t width, Type element) {
  return RankedTensorType::get({ShapedType::kDynamic, width}, element,
                               RowsAttr::get(element.getContext(), domain));
}

RankedTensorType withWidth(Type type, int64_t width) {
  const Type f32 = Float32Type::get(type.getContext());
  if (const auto domain = domainOf(type))
    return rowsType(*domain, width, f32);
  return RankedTensorType::get({heightOf(type), width}, f32);
}

bool haveSameRows(Type a, Type b) {
  return domainOf(a) == domainOf(b) && heightOf(a) == heightOf(b);
}

std::string describe(Type type) {
  if (!isa<RankedTensorType>(type))
    return "a single number";
  if (domainOf(type))
    return llvm::formatv("[{0} tokens, {1}]", stringifyDomain(sideOf(type)), widthOf(type));
  if (cast<RankedTensorType>(type).getRank() == 1)
    return llvm::formatv("[{0}]", widthOf(type));
  return llvm::formatv("[{0}, {1}]", heightOf(type), widthOf(type));
}

} // namespace heddle
