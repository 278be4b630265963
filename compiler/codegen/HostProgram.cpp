#include "compiler/Isa.h"
#include "compiler/Layout.h"
#include "compiler/codegen/HostCode.h"
#include "compiler/transforms/MemoryPlan.h"
#include "dialect/ModelInfo.h"
#include "runtime/Program.h"

#include <fmt/format.h>

using namespace mlir;

namespace heddle {
namespace {

Value addressOf(HostBuilder &b, StringRef symbol) {
  return LLVM::AddressOfOp::create(b, b.pointer, symbol);
}

/// Defines the constant `name` as what `initializer` builds.
void defineConstant(HostBuilder &b, StringRef name, LLVM::Linkage linkage,
                    function_ref<Value()> initializer) {
  const OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(b.host.getBody());
  auto global = LLVM::GlobalOp::create(b, b.i64, /*isConstant=*/true, linkage, name, Attribute());
  b.createBlock(&global.getInitializerRegion());
  const Value value = initializer();
  LLVM::ReturnOp::create(b, value);
  global.setGlobalType(value.getType());
}

Value text(HostBuilder &b, const std::string &characters) {
  const std::string name = "text_" + characters;
  {
    const OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToEnd(b.host.getBody());
    LLVM::GlobalOp::create(b, LLVM::LLVMArrayType::get(b.getI8Type(), characters.size() + 1),
                           /*isConstant=*/true, LLVM::Linkage::Private, name,
                           b.getStringAttr(characters + '\0'));
  }
  return addressOf(b, name);
}

/// Has the assembler include each file, which so never passes through MLIR or LLVM IR. They are
/// read-only data: mapped from the executable, and shared between processes.
SmallVector<Value> embed(HostBuilder &b, const Payload &payload, Architecture architecture) {
  // x86 code reaches only 2 GB, so the linker must keep these apart as large sections.
  const bool large = architecture == Architecture::X86;
  SmallVector<Value> fields;
  SmallVector<Attribute> assembly;
  for (const auto &[index, file] : llvm::enumerate(payload)) {
    const std::string symbol = fmt::format("heddle_payload_{}", index);
    std::string path;
    for (const unsigned char byte : file.path.native())
      path += fmt::format("\\{:03o}", byte);
    assembly.push_back(b.getStringAttr(
        fmt::format(R"(.section .{3}rodata.{0},"a{3}"; .balign {1}; {0}: .incbin "{2}"; .text)",
                    symbol, int{HEDDLE_BUFFER_ALIGNMENT}, path, large ? "l" : "")));
    {
      const OpBuilder::InsertionGuard guard(b);
      b.setInsertionPointToEnd(b.host.getBody());
      LLVM::GlobalOp::create(b, b.getI8Type(), /*isConstant=*/true, LLVM::Linkage::External, symbol,
                             Attribute());
    }
    fields.append({addressOf(b, symbol), b.constant(b.i64, file.size)});
  }
  b.host->setAttr(LLVM::LLVMDialect::getModuleLevelAsmAttrName(), b.getArrayAttr(assembly));
  return fields;
}

/// A `heddle_variant`.
Value emitVariant(HostBuilder &b, ModuleOp module, const Variant &variant) {
  SmallVector<Value> fields = {text(b, variant.isa)};
  for (const StringRef name : {"encode", "step", "forward"}) {
    auto function = module.lookupSymbol<func::FuncOp>(name);
    fields.push_back(function ? addressOf(b, emitFunction(b, function, variant)) : b.null());
  }
  return b.aggregate(fields);
}

} // namespace

OwningOpRef<ModuleOp> emitProgram(ModuleOp module, const std::vector<Variant> &variants,
                                  const Payload &payload) {
  module.getContext()->loadDialect<LLVM::LLVMDialect>();
  OwningOpRef<ModuleOp> host = ModuleOp::create(module.getLoc());
  HostBuilder b(*host);

  defineConstant(b, "variants", LLVM::Linkage::Private, [&] {
    return b.aggregate(llvm::map_to_vector(
        variants, [&](const Variant &variant) { return emitVariant(b, module, variant); }));
  });

  const ModelInfo info = ModelInfo::read(module);
  SmallVector<int64_t> numbers = {
      HEDDLE_PROGRAM_VERSION,
      info.sourceVocabulary,
      info.targetVocabulary,
      info.startToken,
      info.endToken,
      info.maxLength,
      pitchOf(rowsType(Domain::Target, info.targetVocabulary, b.getF32Type()))};
  for (int domain = 0; domain < HEDDLE_DOMAINS; domain++)
    numbers.push_back(rowBytesOf(module, static_cast<Domain>(domain)));
  assert(numbers.size() * sizeof(int64_t) == offsetof(heddle_program, weights));

  defineConstant(b, "heddle_compiled_program", LLVM::Linkage::External, [&] {
    auto fields = llvm::map_to_vector(numbers, [&](int64_t x) { return b.constant(b.i64, x); });
    fields.append(embed(b, payload, isaNamed(variants.front().isa).architecture));
    fields.append({b.constant(b.i64, std::ssize(variants)), addressOf(b, "variants")});
    return b.aggregate(fields);
  });
  return host;
}

} // namespace heddle
