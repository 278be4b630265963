// Images as files hold them: by parameter name and without padding, so that they outlast a change
// in how the compiler lays parameters out.
#pragma once

#include "runtime/exec/Learner.h"
#include "runtime/support/Safetensors.h"

#include <cstdint>
#include <list>
#include <span>
#include <string>
#include <vector>

namespace heddle::runtime {

using Shape = std::vector<std::int64_t>;

Shape shapeOf(const heddle_parameter &parameter);

/// The elements of a tensor that a trainer wrote, and so an aligned one of F32.
std::span<const float> floatsOf(const StoredTensor &tensor);

/// Tensors of a learner's, until it is next called. They are copied only if they are not on the
/// host or have padding, as all of them twice over might not fit.
class TensorViews {
public:
  TensorViews() = default;
  /// Of the values.
  explicit TensorViews(const Learner &learner) { add(learner, HEDDLE_VALUES, ""); }

  /// With `prefix` before each name.
  void add(const Learner &learner, heddle_state image, const std::string &prefix);
  [[nodiscard]] const StoredTensors &tensors() const { return views; }

private:
  StoredTensors views;
  std::list<std::vector<float>> copies;
};

} // namespace heddle::runtime
