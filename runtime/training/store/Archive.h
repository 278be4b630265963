// The files that a run resumes from: safetensors, whose metadata holds a format version, a note
// and a checksum over the note and every tensor.
#pragma once

#include "runtime/exec/Learner.h"
#include "runtime/support/Error.h"
#include "runtime/support/Safetensors.h"

#include <filesystem>
#include <string>

namespace heddle::runtime {

/// A file is missing, or is not as it was written.
class Damaged : public Error {
public:
  using Error::Error;
};

class Archive {
public:
  /// Throws Damaged, or Error if the file is in a later format.
  explicit Archive(const std::filesystem::path &path);

  /// Atomically. Throws Error.
  static void write(const std::filesystem::path &path, const StoredTensors &tensors,
                    const std::string &note = "");

  [[nodiscard]] const StoredTensors &tensors() const { return file.tensors(); }
  [[nodiscard]] const std::string &note() const;
  /// Without reading the tensors, and so perhaps not as it was written. Throws Damaged.
  static std::string uncheckedNote(const std::filesystem::path &path);

  /// Hands over a tensor, if there is one of that name. It takes memory only meanwhile.
  void read(const std::string &name, const std::function<void(std::span<const float>)> &use) const;
  /// Uploads each parameter that is here, with `prefix` before its name.
  void load(Learner &learner, heddle_state image, const std::string &prefix = "") const;

private:
  Safetensors file;
};

} // namespace heddle::runtime
