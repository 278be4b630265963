#include "compiler/host/HostBuilder.h"

#include <llvm/ADT/StringExtras.h>

using namespace mlir;

namespace heddle {

Value HostBuilder::text(StringRef characters) {
  const std::string name = "text_" + llvm::toHex(characters);
  if (host.lookupSymbol(name) == nullptr) {
    const InsertionGuard guard(*this);
    setInsertionPointToEnd(host.getBody());
    LLVM::GlobalOp::create(*this, LLVM::LLVMArrayType::get(getI8Type(), characters.size() + 1),
                           /*isConstant=*/true, LLVM::Linkage::Private, name,
                           getStringAttr(characters.str() + '\0'));
  }
  return addressOf(name);
}

void HostBuilder::defineConstant(StringRef name, LLVM::Linkage linkage,
                                 function_ref<Value()> initializer) {
  const InsertionGuard guard(*this);
  setInsertionPointToEnd(host.getBody());
  auto global = LLVM::GlobalOp::create(*this, i64, /*isConstant=*/true, linkage, name, Attribute());
  createBlock(&global.getInitializerRegion());
  const Value value = initializer();
  LLVM::ReturnOp::create(*this, value);
  global.setGlobalType(value.getType());
}

void HostBuilder::returnIf(Value condition, function_ref<Value()> result) {
  Region *body = getBlock()->getParent();
  Block *leave = &body->emplaceBlock(), *next = &body->emplaceBlock();
  LLVM::CondBrOp::create(*this, condition, leave, next);
  setInsertionPointToEnd(leave);
  LLVM::ReturnOp::create(*this, result());
  setInsertionPointToEnd(next);
}

} // namespace heddle
