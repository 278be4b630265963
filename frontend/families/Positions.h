// What a language model's config.json says of positions: how heads turn with them, and which layers
// see only the latest.
#pragma once

#include <heddle/heddle.h>

#include <functional>
#include <vector>

namespace heddle {

/// The frequency of each pair of a head's columns, for `rotary`. Settings such as `rope_type` are
/// read from the first of the objects `places` that has them, and the base is `base` if none does.
/// Rejects a kind of scaling that it does not know.
Tensor rotaryFrequencies(Model &model, const std::vector<Scope> &places, int headWidth,
                         double base);

/// Whether each of the `layers` has a window: as the option `config / "layer_types"` lists them, or
/// without that, by the family's `rule` for a layer's index.
std::vector<bool> windowedLayers(Model &model, const Scope &config, int layers,
                                 const std::function<bool(int)> &rule);

} // namespace heddle
