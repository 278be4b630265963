#pragma once

#include <mlir/IR/Diagnostics.h>

#include <string>

namespace heddle {

/// "file:line" of the definition that `location` points into, or nothing.
std::string sourceLine(mlir::Location location);

/// While it lives, keeps the first error of a context as a message for users instead of printing
/// it. Exceptions must not cross MLIR's frames, so callers throw once they have a failure in hand.
class FirstError {
public:
  explicit FirstError(mlir::MLIRContext *context);
  [[nodiscard]] const std::string &message() const { return text; }

private:
  std::string text;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace heddle
