#include "runtime/training/Tensors.h"

#include "runtime/formats/Checksum.h"

namespace heddle::runtime {

Shape shapeOf(const heddle_parameter &parameter) {
  return parameter.rank == 1 ? Shape{parameter.columns} : Shape{parameter.rows, parameter.columns};
}

Tensors downloadTensors(const Learner &learner, heddle_state image) {
  Tensors tensors;
  for (const heddle_parameter &parameter : learner.parameters())
    tensors[parameter.name] = {shapeOf(parameter), learner.download(image, parameter.name)};
  return tensors;
}

void uploadTensors(Learner &learner, heddle_state image, const Tensors &tensors) {
  for (const auto &[name, tensor] : tensors)
    learner.upload(image, name, tensor.values);
}

void addViews(StoredTensors &stored, const Tensors &tensors, const std::string &prefix) {
  for (const auto &[name, tensor] : tensors)
    stored[prefix + name] = {"F32", tensor.shape, asBytes(tensor.values)};
}

Tensors copyTensors(const StoredTensors &stored, const std::string &prefix) {
  Tensors tensors;
  for (const auto &[name, tensor] : stored)
    if (name.starts_with(prefix))
      tensors[name.substr(prefix.size())] = {tensor.shape, tensor.toFloats()};
  return tensors;
}

} // namespace heddle::runtime
