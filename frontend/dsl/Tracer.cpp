#include "frontend/dsl/Tracer.h"

#include <fmt/ranges.h>
#include <llvm/Support/SaveAndRestore.h>
#include <mlir/Dialect/Arith/IR/Arith.h>

#include <cmath>

using mlir::OpBuilder;
using mlir::Value;

namespace heddle {

static thread_local Tracer *activeTracer = nullptr;

Tracer::Tracer(mlir::Block &function, Options &options)
    : options(options), function(function), diagnostics(function.getParent()->getContext()) {
  activeTracer = this;
}

Tracer::~Tracer() { activeTracer = nullptr; }

static Tracer &tracerFor(Location location) {
  if (activeTracer == nullptr)
    throw Error("{}:{}: the DSL can only be used while a model is being defined",
                location.file_name(), location.line());
  return *activeTracer;
}

Call::Call(llvm::StringRef name, Location at)
    : tracer(tracerFor(at)),
      location(tracer.location.value_or(mlir::FileLineColLoc::get(
          tracer.function.getParent()->getContext(), at.file_name(), at.line(), at.column()))),
      builder(OpBuilder::atBlockEnd(&tracer.function)), name(name), outermost(!tracer.location) {
  tracer.location = location;
}

Call::~Call() {
  if (outermost)
    tracer.location.reset();
}

void Call::check(llvm::LogicalResult result) const {
  if (failed(result))
    throw Error("{}", tracer.diagnostics.message());
}

Value Call::value(Tensor tensor) const {
  if (!tensor.defined())
    reject("got a Tensor that was never given a value");
  return Value::getFromOpaquePointer(tensor.opaque());
}

Value Call::matrix(Tensor tensor) const {
  const Value result = value(tensor);
  if (!isa<mlir::RankedTensorType>(result.getType()))
    reject("needs a tensor, but got a single number");
  return result;
}

std::optional<OpBuilder> Call::scalarBuilder() const {
  if (tracer.scalars == nullptr)
    return std::nullopt;
  OpBuilder inside(location.getContext());
  inside.setInsertionPointToEnd(tracer.scalars);
  return inside;
}

Value Call::scalar(const Operand &operand) const {
  std::optional<OpBuilder> inside = scalarBuilder();
  if (operand.isLiteral && inside)
    return literal(*inside, operand.literal);
  Value result = value(operand.tensor);
  if (isa<mlir::RankedTensorType>(result.getType()))
    reject("needs a single number, but got {}; `lookup` reads one element of a constant",
           describe(result.getType()));
  if (result.getParentBlock() != tracer.scalars)
    reject("got a single number outside the function that it belongs to");
  return result;
}

void Call::checkLiteral(double number) const {
  if (!std::isfinite(static_cast<float>(number)))
    reject("the literal {} is not a finite float; to mask a score, use -1e9", number);
}

Value Call::literal(OpBuilder &inside, double number) const {
  checkLiteral(number);
  const auto rounded = static_cast<float>(number);
  return mlir::arith::ConstantOp::create(inside, location, inside.getF32FloatAttr(rounded));
}

mlir::Type Call::constantType(const std::vector<int> &shape) const {
  if (shape.empty() || shape.size() > 2 || std::ranges::min(shape) < 1)
    reject("the shape must be one or two positive sizes, but is {}", shape);
  const llvm::SmallVector<int64_t> sizes(shape.begin(), shape.end());
  auto type = mlir::RankedTensorType::get(sizes, mlir::Float32Type::get(location.getContext()));
  // Kernels index with 32 bits, and pad a little.
  if (constexpr int64_t limit = 2'000'000'000; type.getNumElements() >= limit)
    reject("the shape {} is too large: a tensor has fewer than {} elements", shape, limit);
  return type;
}

std::unique_ptr<mlir::Region>
Call::traceScalars(unsigned arity, llvm::function_ref<Tensor(llvm::ArrayRef<Tensor>)> function) {
  auto region = std::make_unique<mlir::Region>();
  mlir::Block &body = region->emplaceBlock();
  llvm::SmallVector<Tensor> arguments;
  for (unsigned i = 0; i < arity; i++)
    arguments.push_back(wrap(body.addArgument(builder.getF32Type(), location)));

  // `function` is the user's code, so each DSL call in it gets its own line again.
  const llvm::SaveAndRestore line(tracer.location, {});
  const llvm::SaveAndRestore block(tracer.scalars, &body);
  const Value result = scalar(function(arguments));
  OpBuilder inside(location.getContext());
  inside.setInsertionPointToEnd(&body);
  YieldOp::create(inside, location, result);
  return region;
}

} // namespace heddle
