#include "frontend/families/Positions.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>
#include <string>

namespace heddle {

Tensor rotaryFrequencies(Model &model, const std::vector<Scope> &places, int headWidth,
                         double base) {
  const auto setting = [&](const std::string &name, auto value) {
    for (const Scope &place : std::views::reverse(places))
      value = model.option((place / name).path(), value);
    return value;
  };
  if (headWidth < 2 || headWidth % 2 != 0)
    model.reject("rotary positions need an even head_dim, but it is " + std::to_string(headWidth));
  const auto withBase = [&](double theta) {
    if (theta <= 0)
      model.reject("rope_theta must be positive, but is " + std::to_string(theta));
    return generate(1, headWidth / 2,
                    [&](Tensor, Tensor pair) { return 1 / pow(theta, 2 * pair / headWidth); });
  };

  std::string kind = "default";
  for (const Scope &place : std::views::reverse(places))
    kind = model.option((place / "rope_type").path(), model.option((place / "type").path(), kind));
  const double theta = setting("rope_theta", base), factor = setting("factor", 1.0);
  if (kind == "default")
    return withBase(theta);
  if (kind == "linear")
    return withBase(theta) / factor;

  // Hunyuan calls its scaling dynamic, but with an alpha it is the same at every length.
  if (const double alpha = setting("alpha", 0.0); kind == "dynamic" && alpha > 0)
    return withBase(theta * std::pow(alpha, headWidth / (headWidth - 2.0)));
  if (kind == "dynamic") {
    // The base grows only once a sequence is longer than those that the model was trained on.
    if (model.maxLength() > model.option("max_position_embeddings", 2048))
      model.reject("dynamic rotary scaling is built in only up to max_position_embeddings; give "
                   "--set max_positions=N with at most that many");
    return withBase(theta);
  }

  // Pairs that turn seldom in a training sequence slow down by the factor, those that turn often
  // keep their speed, and those in between get a mixture.
  if (kind == "llama3") {
    const double seldom = setting("low_freq_factor", 1.0), often = setting("high_freq_factor", 4.0);
    const double length = setting("original_max_position_embeddings", 8192.0);
    const Tensor frequencies = withBase(theta);
    const Tensor turns = frequencies * (length / (2 * std::numbers::pi));
    const Tensor kept = min(max((turns - seldom) / (often - seldom), 0), 1);
    return (1 - kept) * frequencies / factor + kept * frequencies;
  }
  model.reject("the rotary scaling '" + kind +
               "' is not built in; the kinds are default, linear, dynamic and llama3");
}

std::vector<bool> windowedLayers(Model &model, const Scope &config, int layers,
                                 const std::function<bool(int)> &rule) {
  const std::vector<std::string> types =
      model.option((config / "layer_types").path(), std::vector<std::string>());
  if (!types.empty() && std::ssize(types) != layers)
    model.reject("layer_types lists " + std::to_string(types.size()) + " layers, but there are " +
                 std::to_string(layers));
  for (const std::string &type : types)
    if (type != "sliding_attention" && type != "full_attention")
      model.reject("layer_types has '" + type +
                   "', where it needs sliding_attention or "
                   "full_attention");

  std::vector<bool> windowed(std::max(layers, 0));
  for (int i = 0; i < layers; ++i)
    windowed[i] = types.empty() ? rule(i) : types[i] == "sliding_attention";
  return windowed;
}

} // namespace heddle
