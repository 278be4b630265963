#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>
#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <map>
#include <string>

namespace heddle {

/// As `trace`, for the HEDDLE_MODEL of the C++ file `source`. That is compiled with $CXX against
/// the public headers in `includes`, and run in a child process, so that whatever goes wrong there
/// becomes an Error. The executable must export the DSL's symbols and have only one thread.
mlir::OwningOpRef<mlir::ModuleOp> traceFile(mlir::MLIRContext &context,
                                            const std::filesystem::path &source,
                                            const std::filesystem::path &includes,
                                            const nlohmann::json &config,
                                            const std::map<std::string, std::string> &overrides);

} // namespace heddle
