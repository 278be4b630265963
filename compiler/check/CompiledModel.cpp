#include "compiler/check/CompiledModel.h"

#include "compiler/target/Layout.h"
#include "compiler/transforms/MemoryPlan.h"
#include "dialect/ir/Diagnostics.h"
#include "dialect/ops/Functions.h"
#include "runtime/exec/Isa.h"
#include "runtime/exec/Thread.h"
#include "runtime/support/Scratch.h"

#include <fmt/ranges.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSwitch.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/TypeUtilities.h>

#include <bit>
#include <set>

namespace heddle {
namespace {

LoadedProgram compileCopy(LoadedModel &original, CompileOptions options, LoadedModel &lowered) {
  if (options.artifact != Artifact::TrainingProgram) {
    options.artifact = Artifact::Program;
    options.keepValues = true;
  }
  lowered.module = original.module->clone();
  lowered.weights = original.weights;
  // The copy stands in for the module, so that all else about the model is compiled in too.
  std::swap(original.module, lowered.module);
  const llvm::scope_exit restore([&] { std::swap(original.module, lowered.module); });
  const Scratch scratch;
  compile(original, options, scratch.file("program.so"));
  return LoadedProgram(scratch.file("program.so"));
}

template <class Element>
reference::Matrix download(runtime::Device &device, heddle_address from, mlir::Type type,
                           int rows) {
  const int64_t pitch = pitchOf(type);
  std::vector<Element> elements(rows * pitch);
  device.download(std::as_writable_bytes(std::span(elements)), from);
  return reference::Matrix::of(rows, widthOf(type),
                               [&](int64_t r, int64_t c) { return elements[r * pitch + c]; });
}

} // namespace

CompiledModel::CompiledModel(LoadedModel &original, const CompileOptions &options)
    : options(options), program(compileCopy(original, options, lowered)),
      model(program.open(runtime::forcedIsa(), runtime::availableCores())) {}

reference::Matrix CompiledModel::read(const runtime::Runner &runner, mlir::Value value,
                                      int rows) const {
  const mlir::Type type = value.getType(), element = getElementTypeOrSelf(type);
  const heddle_address start = runner.pool(static_cast<heddle_domain>(areaOf(value).index)) +
                               offsetOf(value) * llvm::alignTo(rows, HEDDLE_ROW_GRANULE);
  if (element.isF32())
    return download<float>(model.device, start, type, rows);
  if (element.isBF16()) {
    reference::Matrix halves = download<uint16_t>(model.device, start, type, rows);
    for (float &x : halves.elements)
      x = std::bit_cast<float>(static_cast<uint32_t>(x) << 16);
    return halves;
  }
  if (element.isInteger(8))
    return download<uint8_t>(model.device, start, type, rows);
  return download<int32_t>(model.device, start, type, rows);
}

bool isReadable(mlir::Value value) {
  return value.getDefiningOp<mlir::func::CallOp>() && areaOf(value).kind == Area::Kind::Pool;
}

/// The name that a definition's author knows `op` by. A map goes by its last scalar op.
static llvm::StringRef nameInDefinition(mlir::Operation *op) {
  if (auto map = dyn_cast<MapOp>(op))
    if (mlir::Operation *last = map.getBody()->getTerminator()->getOperand(0).getDefiningOp())
      op = last;
  const llvm::StringRef name = op->getName().stripDialect();
  return llvm::StringSwitch<llvm::StringRef>(name)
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

std::string citeOp(mlir::Operation *op) {
  const std::string line = sourceLine(op->getLoc());
  auto call = dyn_cast<mlir::func::CallOp>(op);
  if (!call)
    return fmt::format("{}: '{}'", line, nameInDefinition(op).str());

  mlir::Block &kernel = kernelOf(call).front();
  std::string text = fmt::format("{}: '{}'", line, nameInDefinition(&kernel.front()).str());
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> lines;
  call.getLoc()->walk([&](mlir::Location location) {
    if (isa<mlir::FileLineColLoc>(location))
      lines.insert(sourceLine(location));
    return mlir::WalkResult::advance();
  });
  if (lines.size() > 1)
    text += fmt::format(" (in one kernel with {})", fmt::join(llvm::drop_begin(lines), ", "));
  return text;
}

} // namespace heddle
