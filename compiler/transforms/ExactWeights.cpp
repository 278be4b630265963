#include "compiler/transforms/ExactWeights.h"

#include "dialect/ops/Ops.h"

#include <fnmatch.h>

using namespace mlir;

namespace heddle {

llvm::SetVector<StringRef> parametersBehind(Value constant) {
  llvm::SetVector<StringRef> names;
  llvm::SetVector<Value> values;
  values.insert(constant);
  for (size_t next = 0; next < values.size(); next++) {
    if (auto parameter = values[next].getDefiningOp<ParameterOp>())
      names.insert(parameter.getName());
    else if (Operation *op = values[next].getDefiningOp())
      values.insert_range(inputsOf(op));
  }
  return names;
}

Value quantizableWeightOf(Operation *op) {
  if (auto linear = dyn_cast<LinearOp>(op); linear && isActivation(linear.getType()))
    return linear.getWeight();
  if (auto embed = dyn_cast<EmbedOp>(op); embed && embed.getIndices().getDefiningOp<TokensOp>())
    return embed.getTable();
  return nullptr;
}

std::string ExactWeights::patternFor(StringRef name) {
  std::string pattern;
  for (const char c : name) {
    if (StringRef("*?[\\").contains(c))
      pattern += '\\';
    pattern += c;
  }
  return pattern;
}

void ExactWeights::add(ModuleOp module, ArrayRef<StringRef> names) {
  ModelInfo info = ModelInfo::read(module);
  llvm::transform(names, std::back_inserter(info.exact), patternFor);
  info.write(module);
}

ExactWeights::ExactWeights(ModuleOp module) : module(module), info(ModelInfo::read(module)) {
  module.walk([&](ParameterOp op) { present.insert(op.getName()); });
}

std::vector<std::string> ExactWeights::namesOf(StringRef name) const {
  std::vector<std::string> names = {name.str()};
  for (const std::vector<std::string> &group : info.tied)
    if (llvm::is_contained(group, name))
      llvm::copy_if(group, std::back_inserter(names),
                    [&](const std::string &other) { return !present.contains(other); });
  return names;
}

bool ExactWeights::contains(Value weight) {
  bool found = false;
  for (const StringRef parameter : parametersBehind(weight)) {
    example = parameter;
    for (const std::string &name : namesOf(parameter)) {
      for (const std::string &pattern : info.exact) {
        if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0 ||
            fnmatch((pattern + ".*").c_str(), name.c_str(), 0) == 0) {
          used.insert(pattern);
          found = true;
        }
      }
    }
  }
  return found;
}

LogicalResult ExactWeights::verifyAllUsed() {
  for (const std::string &pattern : info.exact)
    if (!used.contains(pattern))
      return emitError(module.getLoc(), "cannot keep '")
             << pattern << "' in f32: no product or table of tokens has a weight of that name, "
             << "or under it; their names are like '" << example << "'";
  return success();
}

} // namespace heddle
