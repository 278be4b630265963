// A LoRA adapter, and the model that it makes together with its base.
#pragma once

#include "dialect/ir/Weights.h"
#include "frontend/load/Peft.h"

#include <mlir/IR/BuiltinOps.h>

#include <memory>

namespace heddle {

class Checkpoint;

/// Whether `folder` has an adapter, and no whole model. `note` is told if it has both.
bool holdsAdapter(ModelFolder &folder, const std::function<void(std::string_view)> &note);

/// The file by which an adapter recognises its base: a checksum for each parameter of `module`.
std::string baseChecksums(mlir::ModuleOp module, const Weights &weights);

class Adapter {
public:
  /// Throws Error if `folder` has no adapter that can be merged.
  Adapter(ModelFolder &folder, const std::function<void(std::string_view)> &note);

  [[nodiscard]] const std::string &name() const { return folder.name(); }

  struct Base {
    /// A folder that exists, or a Hub id.
    std::string name;
    std::string revision;
  };
  /// The base that the user has `given`, or else the one that the adapter names. Throws Error.
  [[nodiscard]] Base chooseBase(const std::string &given) const;

  /// The files of the adapted model, which goes by the name of `base`. They are the adapter's where
  /// it has its own, such as a tokenizer. The weights are those of `base`, for `mergeInto`.
  [[nodiscard]] std::unique_ptr<ModelFolder> over(ModelFolder &base) const;

  /// The tensors of `base` with the adapter's changes, which are computed as they are read. As in
  /// peft, a change to one of the tied parameters of `module` leaves the others alone. `stale` is
  /// as for `bindWeights`. Throws Error if the adapter is another model's.
  [[nodiscard]] std::shared_ptr<Checkpoint> mergeInto(std::shared_ptr<const Checkpoint> base,
                                                      mlir::ModuleOp module,
                                                      std::string_view stale) const;

private:
  void checkBase(const Checkpoint &base) const;

  ModelFolder &folder;
  PeftConfig settings;
};

} // namespace heddle
