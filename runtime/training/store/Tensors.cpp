#include "runtime/training/store/Tensors.h"

#include "runtime/training/data/Checksum.h"

namespace heddle::runtime {

Shape shapeOf(const heddle_parameter &parameter) {
  return parameter.rank == 1 ? Shape{parameter.columns} : Shape{parameter.rows, parameter.columns};
}

std::span<const float> floatsOf(const StoredTensor &tensor) {
  return {reinterpret_cast<const float *>(tensor.bytes.data()),
          tensor.bytes.size() / sizeof(float)};
}

void TensorViews::add(const Learner &learner, heddle_state image, const std::string &prefix) {
  const std::span<const float> whole = learner.inPlace(image);
  for (const heddle_parameter &parameter : learner.parameters(image)) {
    std::span<const float> floats;
    if (!whole.empty() && parameter.pitch == parameter.columns)
      floats = whole.subspan(parameter.offset / sizeof(float), parameter.rows * parameter.columns);
    else
      floats = copies.emplace_back(learner.download(image, parameter.name));
    views[prefix + parameter.name] = {"F32", shapeOf(parameter), asBytes(floats)};
  }
}

} // namespace heddle::runtime
