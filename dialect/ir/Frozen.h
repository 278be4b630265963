// The parameters that training leaves as they are. To a trainer they are constants like any others:
// they get no gradient, and what follows from them alone is prepared once.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace heddle {

/// The module's attribute that has the type of each, by name.
constexpr llvm::StringLiteral frozenName = "heddle.frozen";

inline mlir::DictionaryAttr frozenParameters(mlir::ModuleOp module) {
  auto frozen = module->getAttrOfType<mlir::DictionaryAttr>(frozenName);
  return frozen ? frozen : mlir::DictionaryAttr::get(module.getContext());
}

} // namespace heddle
