// What all formats share, and the plainest of them: floats, as the model's definition has them.
#include "compiler/target/WeightFormat.h"

#include "compiler/target/Layout.h"
#include "dialect/ir/ModelInfo.h"

using namespace mlir;

namespace heddle {
namespace {

struct F32Format : WeightFormat {
  [[nodiscard]] StringRef id() const override { return "f32"; }

  [[nodiscard]] WeightFormatAttr describe(MLIRContext *context) const override {
    return WeightFormatAttr::get(context, id(), Float32Type::get(context), /*group=*/1,
                                 /*block=*/1, ScaleLayout::None);
  }

  [[nodiscard]] ProductPlan planProduct(const Isa & /*isa*/, bool /*oneRow*/) const override {
    return {};
  }
};

} // namespace

const WeightFormat &f32Format() {
  static const F32Format format;
  return format;
}

Value WeightFormat::pack(Value values) const {
  OpBuilder builder(values.getContext());
  builder.setInsertionPointAfterValue(values);
  const auto packing = builder.getAttr<PackedAttr>(blockWidth, describe(values.getContext()));
  const Type type = cast<RankedTensorType>(values.getType()).cloneWithEncoding(packing);
  return PackOp::create(builder, values.getLoc(), type, values);
}

void chooseFormat(ModuleOp module, const WeightFormat &format) {
  ModelInfo info = ModelInfo::read(module);
  info.weightFormat = format.id();
  info.write(module);
}

const WeightFormat *findFormat(StringRef id) {
  for (const WeightFormat *format :
       {&f32Format(), &int16Format(), &int8Format(), &int8PairsFormat(), &int4Format()})
    if (format->id() == id)
      return format;
  return nullptr;
}

const WeightFormat &formatOf(Value weight) {
  return *findFormat(packingOf(weight.getType()).getFormat().getId());
}

} // namespace heddle
