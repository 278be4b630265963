#include "compiler/check/Blame.h"

#include "dialect/ir/Diagnostics.h"
#include "dialect/ops/Functions.h"

#include <fmt/ranges.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSwitch.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <set>

using namespace mlir;

namespace heddle {

static StringRef nameInDefinition(Operation *op) {
  if (auto map = dyn_cast<MapOp>(op))
    if (Operation *last = map.getBody()->getTerminator()->getOperand(0).getDefiningOp())
      op = last;
  const StringRef name = op->getName().stripDialect();
  return llvm::StringSwitch<StringRef>(name)
      .Case("addf", "+")
      .Cases({"subf", "negf"}, "-")
      .Case("mulf", "*")
      .Case("divf", "/")
      .Case("minnumf", "min")
      .Case("maxnumf", "max")
      .Case("absf", "abs")
      .Case("powf", "pow")
      .Case("select", "where")
      .Default(name);
}

std::string blame(Operation *op) {
  const std::string line = sourceLine(op->getLoc());
  auto call = dyn_cast<func::CallOp>(op);
  if (!call)
    return fmt::format("{}: '{}'", line, nameInDefinition(op).str());

  Block &kernel = kernelOf(call).front();
  std::string text = fmt::format("{}: '{}'", line, nameInDefinition(&kernel.front()).str());
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> lines;
  call.getLoc()->walk([&](Location location) {
    if (isa<FileLineColLoc>(location))
      lines.insert(sourceLine(location));
    return WalkResult::advance();
  });
  if (lines.size() > 1)
    text += fmt::format(" (in one kernel with {})", fmt::join(llvm::drop_begin(lines), ", "));
  return text;
}

} // namespace heddle
