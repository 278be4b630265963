#pragma once

#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

namespace heddle {

/// A builder with shorthand for the few things that host code does in the LLVM dialect.
class HostBuilder : public mlir::ImplicitLocOpBuilder {
public:
  explicit HostBuilder(mlir::ModuleOp host)
      : ImplicitLocOpBuilder(host.getLoc(), host.getContext()), host(host) {}

  mlir::ModuleOp host;
  const mlir::Type i32 = getI32Type(), i64 = getI64Type();
  const mlir::Type pointer = getType<mlir::LLVM::LLVMPointerType>();

  mlir::Value constant(mlir::Type type, int64_t value) {
    return mlir::LLVM::ConstantOp::create(*this, type, value);
  }

  mlir::Value addressOf(llvm::StringRef symbol) {
    return mlir::LLVM::AddressOfOp::create(*this, pointer, symbol);
  }

  /// The address of a C string.
  mlir::Value text(llvm::StringRef characters);

  /// Defines the constant `name` as what `initializer` builds.
  void defineConstant(llvm::StringRef name, mlir::LLVM::Linkage linkage,
                      llvm::function_ref<mlir::Value()> initializer);

  /// Returns `result()` if `condition` holds; else goes on in a new block.
  void returnIf(mlir::Value condition, llvm::function_ref<mlir::Value()> result);

  mlir::Value null() { return mlir::LLVM::ZeroOp::create(*this, pointer); }

  /// The field of type `type` that lies `offset` bytes into what `base` points to.
  mlir::Value loadField(mlir::Type type, mlir::Value base, size_t offset) {
    return mlir::LLVM::LoadOp::create(*this, type, field(base, offset));
  }

  void storeField(mlir::Value value, mlir::Value base, size_t offset) {
    mlir::LLVM::StoreOp::create(*this, value, field(base, offset));
  }

  /// A C struct of `fields`. One of equal fields also serves as an array.
  mlir::Value aggregate(llvm::ArrayRef<mlir::Value> fields) {
    const auto types = llvm::to_vector(mlir::ValueRange(fields).getTypes());
    mlir::Value whole = mlir::LLVM::PoisonOp::create(
        *this, mlir::LLVM::LLVMStructType::getLiteral(getContext(), types));
    for (const auto [index, field] : llvm::enumerate(fields))
      whole = mlir::LLVM::InsertValueOp::create(*this, whole, field,
                                                llvm::ArrayRef(static_cast<int64_t>(index)));
    return whole;
  }

  /// The address of a copy of `value` on the stack.
  mlir::Value spill(mlir::Value value) {
    const mlir::Value slot =
        mlir::LLVM::AllocaOp::create(*this, pointer, value.getType(), constant(i32, 1));
    mlir::LLVM::StoreOp::create(*this, value, slot);
    return slot;
  }

  /// Adds a function that returns a status to the module. The insertion point stays.
  mlir::LLVM::LLVMFuncOp function(llvm::StringRef name, llvm::ArrayRef<mlir::Type> parameters,
                                  mlir::LLVM::Linkage linkage) {
    const InsertionGuard guard(*this);
    setInsertionPointToEnd(host.getBody());
    return mlir::LLVM::LLVMFuncOp::create(
        *this, name, mlir::LLVM::LLVMFunctionType::get(i32, parameters), linkage);
  }

private:
  mlir::Value field(mlir::Value base, size_t offset) {
    const mlir::LLVM::GEPArg bytes = static_cast<int32_t>(offset);
    return mlir::LLVM::GEPOp::create(*this, pointer, getI8Type(), base, llvm::ArrayRef(bytes));
  }
};

} // namespace heddle
