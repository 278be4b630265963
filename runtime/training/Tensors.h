#pragma once

#include "runtime/formats/Safetensors.h"
#include "runtime/training/Learner.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace heddle::runtime {

using Shape = std::vector<std::int64_t>;

struct Tensor {
  Shape shape;
  std::vector<float> values;
};

/// An image on the host, by parameter name and without padding. Files hold this form, so that they
/// outlast a change in how the compiler lays parameters out.
using Tensors = std::map<std::string, Tensor>;

Shape shapeOf(const heddle_parameter &parameter);

Tensors downloadTensors(const Learner &learner, heddle_state image);
void uploadTensors(Learner &learner, heddle_state image, const Tensors &tensors);

/// Adds a view of each tensor to `stored`, with `prefix` before its name.
void addViews(StoredTensors &stored, const Tensors &tensors, const std::string &prefix = "");
/// Copies of the tensors whose names begin with `prefix`, without it.
Tensors copyTensors(const StoredTensors &stored, const std::string &prefix = "");

} // namespace heddle::runtime
