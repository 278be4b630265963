#include "compiler/link/Payload.h"

#include "compiler/link/MachineCode.h"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

namespace fs = std::filesystem;

namespace heddle {

std::string PayloadObject::add(std::string_view name, std::string_view bytes) {
  std::string symbol = fmt::format("heddle_payload_{}", name), escapedPath;
  const fs::path path = scratch.file(symbol);
  writeFile(path, bytes);
  for (const unsigned char byte : path.native())
    escapedPath += fmt::format("\\{:03o}", byte);
  assembly += linkerFor(platform)->defineData(symbol, fmt::format(".incbin \"{}\"", escapedPath),
                                              std::ssize(bytes));
  return symbol;
}

std::string PayloadObject::reserveWeights(int64_t size) {
  platform.checkSize(size);
  assembly += linkerFor(platform)->reserveWeights(weightsSymbol, size);
  return linkerFor(platform)->weightsPlace().value_or(std::string(weightsSymbol));
}

fs::path PayloadObject::emit() const {
  llvm::LLVMContext context;
  llvm::Module module("payload", context);
  module.setModuleInlineAsm(assembly);
  fs::path object = scratch.file("payload.o");
  emitMachineCode(module, platform, isa, object, {});
  return object;
}

} // namespace heddle
