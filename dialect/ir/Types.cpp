#include "dialect/ir/Types.h"

#include <llvm/ADT/TypeSwitch.h>
#include <llvm/Support/FormatVariadic.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/DialectImplementation.h>

#include "dialect/ir/Enums.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "dialect/ir/Attributes.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialect/ir/Types.cpp.inc"

using namespace mlir;

namespace heddle {

void HeddleDialect::registerAttributesAndTypes() {
  addAttributes<PackedAttr, RoleAttr, RowsAttr, WeightFormatAttr>();
  addTypes<SequencesType>();
}

LogicalResult WeightFormatAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                       StringRef /*id*/, Type element, int64_t group, int64_t block,
                                       ScaleLayout scales) {
  if (group < 1 || block < 1 || block % group != 0)
    return emitError() << "a weight format needs a positive group, and a block of whole groups";
  if (scales == ScaleLayout::None ? !isa<FloatType>(element) : !isa<IntegerType>(element))
    return emitError() << "a weight format has either integers and scales, or floats and none";
  return success();
}

LogicalResult PackedAttr::verify(function_ref<InFlightDiagnostic()> emitError, int64_t panel,
                                 WeightFormatAttr /*format*/) {
  if (panel < 1)
    return emitError() << "a packed layout needs a positive panel";
  return success();
}

LogicalResult SequencesType::verify(function_ref<InFlightDiagnostic()> emitError, Domain side) {
  if (side != Domain::Source && side != Domain::Target)
    return emitError() << "sequences are of the source or the target, not of a cache";
  return success();
}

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
