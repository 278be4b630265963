// A file in a run's `training` folder. It is safetensors, with a format version, the state of the
// run and a checksum in its metadata. Tensors are stored by parameter name and without padding, so
// that a file outlasts a change in how the compiler lays parameters out.
#pragma once

#include "runtime/exec/Learner.h"
#include "runtime/support/Error.h"
#include "runtime/support/Safetensors.h"

#include <cstdint>
#include <filesystem>
#include <list>
#include <span>
#include <string>
#include <vector>

namespace heddle::runtime {

using Shape = std::vector<std::int64_t>;

Shape shapeOf(const heddle_parameter &parameter);

/// The parameters of `image` that a run's files hold, which are all but the base of an adapter.
std::span<const heddle_parameter> storedParameters(const Learner &learner,
                                                   heddle_state image = HEDDLE_VALUES);

/// The elements of a tensor that a trainer wrote. Such a tensor is F32, and is aligned.
std::span<const float> floatsOf(const StoredTensor &tensor);

/// Views a learner's tensors by name, until the learner is next called. A tensor is copied only if
/// it has padding or is not on the host, since a copy of all of them might not fit in memory.
class TensorViews {
public:
  TensorViews() = default;
  /// Views the weights.
  explicit TensorViews(const Learner &learner) { add(learner, HEDDLE_VALUES, ""); }

  /// Adds the tensors of `image`, with `prefix` before each name.
  void add(const Learner &learner, heddle_state image, const std::string &prefix);
  [[nodiscard]] const StoredTensors &tensors() const { return views; }

private:
  StoredTensors views;
  std::list<std::vector<float>> copies;
};

/// A file is missing, or is not as it was written.
class DamagedFile : public Error {
public:
  using Error::Error;
};

class CheckpointFile {
public:
  /// Opens the file and verifies its checksum. Throws DamagedFile, or Error if the file is in a
  /// later format.
  explicit CheckpointFile(const std::filesystem::path &path);

  /// Writes the file atomically. One that holds only weights has no `state`. Throws Error.
  static void write(const std::filesystem::path &path, const StoredTensors &tensors,
                    const std::string &state = "");

  [[nodiscard]] const StoredTensors &tensors() const { return file.tensors(); }
  /// A RunState, as JSON.
  [[nodiscard]] const std::string &state() const;

  /// Passes the tensor `name` to `use`, if there is one. It takes up memory only during that call.
  void read(const std::string &name, const std::function<void(std::span<const float>)> &use) const;
  /// Uploads to `image` each parameter that the file has under `prefix` and the parameter's name.
  void load(Learner &learner, heddle_state image, const std::string &prefix = "") const;

private:
  Safetensors file;
};

} // namespace heddle::runtime
