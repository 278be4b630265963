#include "frontend/tuning/Freeze.h"

#include "dialect/ir/Frozen.h"
#include "dialect/ir/ModelInfo.h"
#include "frontend/load/Parameters.h"
#include "runtime/support/Error.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <map>
#include <set>

namespace heddle {
namespace {

bool matchesParts(const std::string &name, llvm::StringRef pattern) {
  const std::string anywhere = fmt::format("*.{}.*", pattern.trim('.').str());
  return fnmatch(anywhere.c_str(), fmt::format(".{}.", name).c_str(), 0) == 0;
}

/// Maps names to parameters. A tied parameter is there under each of its names.
std::map<std::string, ParameterOp> parametersByName(mlir::ModuleOp module) {
  std::map<std::string, ParameterOp> named;
  for (ParameterOp op : parametersOf(module))
    named[op.getName().str()] = op;
  for (const std::vector<std::string> &group : ModelInfo::read(module).tied)
    if (auto own = llvm::find_if(group, [&](auto &name) { return named.contains(name); });
        own != group.end())
      for (const std::string &name : group)
        named.try_emplace(name, named.at(*own));
  return named;
}

} // namespace

std::string freeze(mlir::ModuleOp module, const std::vector<std::string> &patterns) {
  const std::map<std::string, ParameterOp> named = parametersByName(module);
  mlir::NamedAttrList frozen(frozenParameters(module));
  for (const std::string &pattern : patterns) {
    std::set<std::string> parts;
    bool matched = false;
    for (auto [name, op] : named) {
      for (const llvm::StringRef part : llvm::split(name, '.'))
        parts.insert(part.str());
      if (!matchesParts(name, pattern))
        continue;
      frozen.set(op.getName(), mlir::TypeAttr::get(op.getType()));
      matched = true;
    }
    if (!matched)
      throw Error("--freeze '{}' matches no parameter; their names are made of: {}", pattern,
                  fmt::join(parts, " "));
  }

  const std::vector<ParameterOp> parameters = parametersOf(module);
  int64_t all = 0, frozenWeights = 0;
  for (ParameterOp op : parameters) {
    const int64_t size = llvm::product_of(shapeOf(op));
    all += size;
    frozenWeights += frozen.get(op.getName()) ? size : 0;
  }
  if (frozenWeights == all)
    throw Error("--freeze leaves no parameter to train");
  module->setAttr(frozenName, frozen.getDictionary(module.getContext()));
  return fmt::format("freezing {} of {} tensors, with {} of {} weights", frozen.getAttrs().size(),
                     parameters.size(), frozenWeights, all);
}

} // namespace heddle
