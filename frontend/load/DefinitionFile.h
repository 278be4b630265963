#pragma once

#include "frontend/load/TrustedCode.h"
#include "runtime/support/Scratch.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>
#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace heddle {

/// A C++ file that names a HEDDLE_MODEL, compiled and ready to be run.
class DefinitionFile {
public:
  /// Compiles `source` with $CXX against the public headers in `includes`. If there are `vetted`
  /// texts of it and its headers, the compiler sees those and nothing else of its folder. Throws
  /// Error.
  DefinitionFile(const std::filesystem::path &source, const std::filesystem::path &includes,
                 const std::vector<SourceText> &vetted = {});

  /// As `heddle::trace`, but in a child process, so that whatever goes wrong there becomes an
  /// Error. The executable must export the DSL's symbols and have only one thread.
  mlir::OwningOpRef<mlir::ModuleOp> trace(mlir::MLIRContext &context, const nlohmann::json &config,
                                          const std::map<std::string, std::string> &overrides,
                                          nlohmann::json &used) const;

  /// The source, then the headers that it includes, apart from the system's and heddle's.
  const std::vector<std::filesystem::path> &files() const { return sources; }

private:
  Scratch scratch;
  std::filesystem::path library = scratch.file("definition.so");
  std::vector<std::filesystem::path> sources;
};

} // namespace heddle
