#pragma once

#include <heddle/model.h>

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>
#include <nlohmann/json_fwd.hpp>

#include <map>
#include <string>

namespace heddle {

/// Runs `definition` and returns a verified module that holds its `@forward`. Options come from
/// `overrides` (the `--set` flags, all of which it must read) and then from `config`, an object.
/// `used`, if given, becomes an object of all the options that it read, with their values.
/// Throws Error, which begins with the definition's file and line where one is at fault.
mlir::OwningOpRef<mlir::ModuleOp> trace(mlir::MLIRContext &context, Definition definition,
                                        const nlohmann::json &config,
                                        const std::map<std::string, std::string> &overrides,
                                        nlohmann::json *used = nullptr);

} // namespace heddle
