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
constexpr llvm::StringLiteral exactName = "heddle.exact";

constexpr llvm::StringLiteral generationName = "heddle.generation";
constexpr std::array<std::pair<llvm::StringLiteral, int64_t Generation::*>, 12> rules = {{
    {"whole_lines", &Generation::wholeLines},
    {"bare_prompts", &Generation::barePrompts},
    {"first_token", &Generation::firstToken},
    {"last_token", &Generation::lastToken},
    {"min_length", &Generation::minLength},
    {"max_length", &Generation::maxLength},
    {"min_new_tokens", &Generation::minNewTokens},
    {"max_new_tokens", &Generation::maxNewTokens},
    {"no_repeat_ngram", &Generation::noRepeatNgram},
    {"beam_size", &Generation::beamSize},
    {"stopping", &Generation::stopping},
    {"renormalizing", &Generation::renormalizing},
}};
constexpr std::array<std::pair<llvm::StringLiteral, double Generation::*>, 2> penalties = {{
    {"length_penalty", &Generation::lengthPenalty},
    {"repetition_penalty", &Generation::repetitionPenalty},
}};
constexpr llvm::StringLiteral bannedName = "banned";

Generation toGeneration(DictionaryAttr fields) {
  Generation generation;
  for (const auto &[name, member] : rules)
    if (auto number = fields.getAs<IntegerAttr>(name))
      generation.*member = number.getInt();
  for (const auto &[name, member] : penalties)
    if (auto penalty = fields.getAs<FloatAttr>(name))
      generation.*member = penalty.getValueAsDouble();
  if (auto banned = fields.getAs<DenseI64ArrayAttr>(bannedName))
    generation.banned = banned.asArrayRef();
  return generation;
}

DictionaryAttr fromGeneration(Builder &builder, const Generation &generation) {
  NamedAttrList fields;
  for (const auto &[name, member] : rules)
    fields.set(name, builder.getI64IntegerAttr(generation.*member));
  for (const auto &[name, member] : penalties)
    fields.set(name, builder.getF64FloatAttr(generation.*member));
  fields.set(bannedName, builder.getDenseI64ArrayAttr(generation.banned));
  return fields.getDictionary(builder.getContext());
}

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
  if (auto fields = module->getAttrOfType<DictionaryAttr>(generationName))
    info.generation = toGeneration(fields);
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
  if (generation == Generation())
    module->removeAttr(generationName);
  else
    module->setAttr(generationName, fromGeneration(builder, generation));
}

} // namespace heddle
