#pragma once

#include "compiler/check/harness/LoadedProgram.h"
#include "compiler/driver/Compiler.h"
#include "compiler/target/WeightFormat.h"
#include "compiler/transforms/Passes.h"
#include "dialect/reference/Matrix.h"
#include "tests/programs/Check.h"

#include <heddle/model.h>

#include <map>

namespace heddle::testing {

using reference::Matrix;

/// For compiling with the resources of this build.
CompileOptions optionsFor(Precision precision, const std::vector<std::string> &isas);

/// Compiles `model`, with its forward pass, into the shared object `path`.
void compileProgram(LoadedModel &model, Precision precision, const std::vector<std::string> &isas,
                    bool checked, const std::filesystem::path &path,
                    Artifact artifact = Artifact::Program);

/// The instruction sets that this CPU can run, fastest first.
std::vector<std::string> runnableIsas();

/// A definition under test, with seeded weights of which none is trivially 0 or 1.
class SeededModel {
public:
  explicit SeededModel(Definition definition,
                       const std::map<std::string, std::string> &options = {});
  /// A model of a built-in family, with the weights of its folder.
  explicit SeededModel(const std::filesystem::path &folder);

  /// Has it quantised to `format`.
  void use(const WeightFormat &format) { chooseFormat(*module, format); }

  /// A fresh copy, for a test to rewrite.
  [[nodiscard]] LoadedModel model() const;
  /// A copy after the whole pass pipeline, `@forward` included.
  [[nodiscard]] LoadedModel lowered(Precision precision) const;
  /// The same for a trainer.
  [[nodiscard]] LoadedModel loweredTrainer() const;
  /// With Halide's assertions left in.
  [[nodiscard]] LoadedProgram compile(Precision precision, const std::vector<std::string> &isas,
                                      Artifact artifact = Artifact::Program) const;

  /// The reference interpreter's logits: in f32, those of the definition as it was written.
  [[nodiscard]] Matrix logits(const Pairs &pairs, Precision precision = Precision::F32) const;

private:
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module;
  Weights weights;
};

} // namespace heddle::testing
