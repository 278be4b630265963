#pragma once

#include "dialect/ir/Diagnostics.h"
#include "dialect/ir/ModelInfo.h"
#include "dialect/ops/Ops.h"
#include "frontend/dsl/Options.h"
#include "runtime/support/Error.h"

#include <heddle/tensor.h>

#include <llvm/ADT/StringMap.h>

namespace heddle {

/// The state behind the DSL's free functions: it turns their calls into ops at the end of one
/// function. At most one lives on a thread.
class Tracer {
public:
  Tracer(mlir::Block &function, Options &options);
  ~Tracer();
  Tracer(const Tracer &) = delete;
  Tracer &operator=(const Tracer &) = delete;

  Options &options;
  ModelInfo info;
  llvm::StringMap<ParameterOp> parameters;

  mlir::Value sequences(Domain side) { return function.getArgument(static_cast<unsigned>(side)); }

private:
  friend class Call;

  mlir::Block &function;
  FirstError diagnostics;
  /// The user's line that is being traced, if any.
  std::optional<mlir::Location> location;
  /// The body of the score function or `generate` that is being traced, if any.
  mlir::Block *scalars = nullptr;
};

/// One call of a DSL function. The calls that it makes in turn count as the same line.
class Call {
public:
  Call(llvm::StringRef name, Location location);
  ~Call();
  Call(const Call &) = delete;
  Call &operator=(const Call &) = delete;

  Tracer &tracer;
  const mlir::Location location;
  /// Inserts tensor ops.
  mlir::OpBuilder builder;

  template <class... Args>
  [[noreturn]] void reject(fmt::format_string<Args...> format, Args &&...args) const {
    throw Error("{}: {}: {}", sourceLine(location), name,
                fmt::format(format, std::forward<Args>(args)...));
  }
  /// Throws the error that the dialect reported, if `result` is a failure.
  void check(llvm::LogicalResult result) const;

  /// The value behind a handle, which may be a single number.
  [[nodiscard]] mlir::Value value(Tensor tensor) const;
  /// The value behind a handle that must not be a single number.
  [[nodiscard]] mlir::Value matrix(Tensor tensor) const;
  /// A literal, or a single number of the scalar region being traced.
  [[nodiscard]] mlir::Value scalar(const Operand &operand) const;
  void checkLiteral(double number) const;
  mlir::Value literal(mlir::OpBuilder &inside, double number) const;
  /// Inserts into the scalar region being traced, if there is one.
  [[nodiscard]] std::optional<mlir::OpBuilder> scalarBuilder() const;

  /// The type of a constant of `shape`, which must be [width] or [rows, width].
  [[nodiscard]] mlir::Type constantType(const std::vector<int> &shape) const;

  /// Traces a user's function of `arity` single numbers.
  std::unique_ptr<mlir::Region>
  traceScalars(unsigned arity, llvm::function_ref<Tensor(llvm::ArrayRef<Tensor>)> function);

  /// Creates an op whose shape rule gives its type, or throws what the rule has against it.
  template <class Op>
  Op infer(mlir::ValueRange operands, Op::Properties properties = {}) {
    llvm::SmallVector<mlir::Type> types;
    check(Op::inferReturnTypes(builder.getContext(), location,
                               typename Op::Adaptor(operands, nullptr, properties), types));
    return Op::create(builder, location, types, operands, properties);
  }

private:
  std::string name;
  bool outermost;
};

inline Tensor wrap(mlir::Value value) { return Tensor(value.getAsOpaquePointer()); }

} // namespace heddle
