#include "dialect/ir/ModelInfo.h"
#include "frontend/load/Parameters.h"
#include "frontend/load/Weights.h"
#include "runtime/support/Error.h"

#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <numbers>

namespace heddle {
namespace {

/// SplitMix64 and the Box-Muller transform. std::normal_distribution differs between libraries.
class NormalStream {
public:
  NormalStream(uint64_t seed, std::string_view name) : state(seed) {
    for (unsigned char c : name)
      state = nextBits() ^ c;
  }

  double next() {
    double radius = std::sqrt(-2 * std::log(nextUniform()));
    return radius * std::cos(2 * std::numbers::pi * nextUniform());
  }

private:
  uint64_t nextBits() {
    uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }
  /// In (0, 1].
  double nextUniform() { return static_cast<double>((nextBits() >> 11) + 1) * 0x1p-53; }

  uint64_t state;
};

struct Distribution {
  int64_t count;
  double mean, deviation;
};

/// Gives the parameters in `group` the name of the first of them.
void merge(const std::vector<std::string> &group, const std::vector<ParameterOp> &parameters) {
  ParameterOp first;
  for (ParameterOp op : parameters) {
    if (!llvm::is_contained(group, op.getName()))
      continue;
    if (!first)
      first = op;
    if (shapeOf(op) != shapeOf(first))
      throw Error("the parameters '{}' and '{}' are tied, but have the shapes {} and {}",
                  first.getName().str(), op.getName().str(), shapeOf(first), shapeOf(op));
    op.setName(first.getName());
  }
}

} // namespace

Weights seedWeights(mlir::ModuleOp module, uint64_t seed) {
  std::vector<ParameterOp> parameters = parametersOf(module);
  for (const std::vector<std::string> &group : ModelInfo::read(module).tied)
    merge(group, parameters);
  mergeNamesakes(parameters);

  std::map<std::string, Distribution> distributions;
  for (ParameterOp op : parametersOf(module))
    distributions.try_emplace(op.getName().str(),
                              Distribution{mlir::ShapedType::getNumElements(shapeOf(op)),
                                           op.getMean().convertToDouble(),
                                           op.getDeviation().convertToDouble()});

  return [seed, distributions = std::move(distributions)](const std::string &name) {
    auto [count, mean, deviation] = distributions.at(name);
    NormalStream normal(seed, name);
    std::vector<float> values(count);
    for (float &value : values)
      value = static_cast<float>(mean + deviation * normal.next());
    return values;
  };
}

} // namespace heddle
