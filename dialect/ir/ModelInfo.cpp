#include "dialect/ir/ModelInfo.h"

#include <mlir/IR/Builders.h>

#include <array>

using namespace mlir;

namespace heddle {
namespace {

constexpr std::array<std::pair<llvm::StringLiteral, int64_t ModelInfo::*>, 5> numbers = {{
    {"heddle.start_token", &ModelInfo::startToken},
    {"heddle.end_token", &ModelInfo::endToken},
    {"heddle.max_length", &ModelInfo::maxLength},
    {"heddle.source_vocabulary", &ModelInfo::sourceVocabulary},
    {"heddle.target_vocabulary", &ModelInfo::targetVocabulary},
}};
constexpr llvm::StringLiteral tiedName = "heddle.tied", ignoredName = "heddle.ignored";
constexpr llvm::StringLiteral exactName = "heddle.exact", outputsName = "heddle.output_tokens";
constexpr llvm::StringLiteral formatName = "heddle.weight_format";

std::vector<std::string> toNames(ArrayAttr array) {
  std::vector<std::string> names;
  for (const StringRef name : array.getAsValueRange<StringAttr>())
    names.push_back(name.str());
  return names;
}

ArrayAttr fromNames(Builder &builder, const std::vector<std::string> &names) {
  return builder.getStrArrayAttr(SmallVector<StringRef>(names.begin(), names.end()));
}

} // namespace

ModelInfo ModelInfo::read(ModuleOp module) {
  ModelInfo info;
  for (const auto &[name, member] : numbers)
    if (auto number = module->getAttrOfType<IntegerAttr>(name))
      info.*member = number.getInt();
  if (auto groups = module->getAttrOfType<ArrayAttr>(tiedName))
    for (const ArrayAttr group : groups.getAsRange<ArrayAttr>())
      info.tied.push_back(toNames(group));
  if (auto names = module->getAttrOfType<ArrayAttr>(ignoredName))
    info.ignored = toNames(names);
  if (auto names = module->getAttrOfType<ArrayAttr>(exactName))
    info.exact = toNames(names);
  if (auto tokens = module->getAttrOfType<DenseI32ArrayAttr>(outputsName))
    info.outputTokens = tokens.asArrayRef();
  if (auto format = module->getAttrOfType<StringAttr>(formatName))
    info.weightFormat = format.str();
  return info;
}

void ModelInfo::write(ModuleOp module) const {
  Builder builder(module);
  for (const auto &[name, member] : numbers)
    module->setAttr(name, builder.getI64IntegerAttr(this->*member));
  SmallVector<Attribute> groups;
  for (const auto &group : tied)
    groups.push_back(fromNames(builder, group));
  module->setAttr(tiedName, builder.getArrayAttr(groups));
  module->setAttr(ignoredName, fromNames(builder, ignored));
  module->setAttr(exactName, fromNames(builder, exact));
  if (!weightFormat.empty())
    module->setAttr(formatName, builder.getStringAttr(weightFormat));
  if (!outputTokens.empty())
    module->setAttr(outputsName, builder.getDenseI32ArrayAttr(outputTokens));
}

} // namespace heddle
