#include "dialect/ir/Diagnostics.h"

#include <mlir/IR/BuiltinAttributes.h>

using namespace mlir;

namespace heddle {

std::string sourceLine(Location location) {
  auto place = location->findInstanceOf<FileLineColLoc>();
  return place ? (place.getFilename().getValue() + ":" + Twine(place.getLine())).str() : "";
}

FirstError::FirstError(MLIRContext *context)
    : handler(context, [this](Diagnostic &diagnostic) {
        if (diagnostic.getSeverity() != DiagnosticSeverity::Error || !text.empty())
          return;
        const std::string line = sourceLine(diagnostic.getLocation());
        text = (line.empty() ? "" : line + ": ") + diagnostic.str();
      }) {}

} // namespace heddle
