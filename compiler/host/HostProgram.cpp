#include "compiler/host/HostCode.h"
#include "compiler/target/Layout.h"
#include "compiler/transforms/MemoryPlan.h"
#include "dialect/ir/ModelInfo.h"
#include "dialect/ops/Functions.h"
#include "runtime/Program.h"

#include <bit>

using namespace mlir;

namespace heddle {
namespace {

/// The fields of a `heddle_bytes` for each of `pieces`.
SmallVector<Value> embed(HostBuilder &b, ArrayRef<Embedded> pieces) {
  SmallVector<Value> fields;
  for (const Embedded &piece : pieces) {
    {
      const OpBuilder::InsertionGuard guard(b);
      b.setInsertionPointToEnd(b.host.getBody());
      LLVM::GlobalOp::create(b, b.getI8Type(), /*isConstant=*/true, LLVM::Linkage::External,
                             piece.symbol, Attribute());
    }
    fields.append({b.addressOf(piece.symbol), b.constant(b.i64, piece.size)});
  }
  return fields;
}

/// A `heddle_variant`.
Value emitVariant(HostBuilder &b, ModuleOp module, const Variant &variant) {
  SmallVector<Value> fields = {b.text(variant.isa)};
  for (const Role role : {Role::Encode, Role::Step, Role::Forward, Role::Prepare, Role::Evaluate,
                          Role::Gradient, Role::Update, Role::Prefill, Role::Attend}) {
    auto function = findFunction(module, role);
    fields.push_back(function && callsKernels(function)
                         ? b.addressOf(emitFunction(b, function, variant))
                         : b.null());
  }
  return b.aggregate(fields);
}

/// The address of a `heddle_training`.
Value emitTraining(HostBuilder &b, ModuleOp module, const Payload &payload) {
  const ImageLayout image(module);
  const auto stages = gradientStages(findFunction(module, Role::Gradient).front());
  b.defineConstant("parameters", LLVM::Linkage::Private, [&] {
    return b.aggregate(llvm::map_to_vector(image.parameters, [&](const auto &parameter) {
      const RankedTensorType type = parameter.type;
      SmallVector<Value> fields = {b.text(parameter.name)};
      fields.append(b.numbers({type.getRank(), heightOf(type), widthOf(type), pitchOf(type),
                               parameter.offset, stages.lookup(parameter.name)}));
      return b.aggregate(fields);
    }));
  });
  b.defineConstant("training", LLVM::Linkage::Private, [&] {
    auto fields = b.numbers({image.bytes, image.learnedBytes, scratchBytesOf(module),
                             weightOffsets(module).back(), std::ssize(image.parameters)});
    fields.push_back(b.addressOf("parameters"));
    fields.append(embed(b, {payload.initialValues, payload.folder, payload.origin}));
    return b.aggregate(fields);
  });
  return b.addressOf("training");
}

/// The address of a `heddle_generation`.
Value emitGeneration(HostBuilder &b, ModuleOp module) {
  const ModelInfo info = ModelInfo::read(module);
  const Generation &rules = info.generation;
  // A step reads the state of the token before, which another row of the call may not have stored.
  const bool recurrent =
      module.walk([](ShiftOp) { return WalkResult::interrupt(); }).wasInterrupted();
  b.defineConstant("banned", LLVM::Linkage::Private,
                   [&] { return b.aggregate(b.numbers(rules.banned)); });
  b.defineConstant("generation", LLVM::Linkage::Private, [&] {
    auto fields =
        b.numbers({rules.wholeLines != 0 || info.sourceVocabulary == 0, rules.barePrompts,
                   recurrent, rules.firstToken, rules.lastToken, rules.minLength, rules.maxLength,
                   rules.minNewTokens, rules.maxNewTokens, rules.noRepeatNgram, rules.beamSize,
                   rules.stopping, rules.renormalizing, std::bit_cast<int64_t>(rules.lengthPenalty),
                   std::bit_cast<int64_t>(rules.repetitionPenalty), std::ssize(rules.banned)});
    fields.push_back(b.addressOf("banned"));
    return b.aggregate(fields);
  });
  return b.addressOf("generation");
}

/// `attention_layers` and `attention_pitch`.
SmallVector<int64_t> attentionShape(ModuleOp module) {
  auto attend = findFunction(module, Role::Attend);
  if (!attend)
    return {0, 0};
  const Type maps = attend.getResultTypes().front();
  return {widthOf(maps) / ModelInfo::read(module).maxLength, pitchOf(maps)};
}

} // namespace

OwningOpRef<ModuleOp> emitProgram(ModuleOp module, const std::vector<Variant> &variants,
                                  const Payload &payload) {
  module.getContext()->loadDialect<LLVM::LLVMDialect>();
  OwningOpRef<ModuleOp> host = ModuleOp::create(module.getLoc());
  HostBuilder b(*host);

  b.defineConstant("variants", LLVM::Linkage::Private, [&] {
    return b.aggregate(llvm::map_to_vector(
        variants, [&](const Variant &variant) { return emitVariant(b, module, variant); }));
  });

  const ModelInfo info = ModelInfo::read(module);
  SmallVector<int64_t> sizes = {
      HEDDLE_PROGRAM_VERSION,
      info.sourceVocabulary,
      info.targetVocabulary,
      info.startToken,
      info.endToken,
      info.maxLength,
      pitchOf(rowsType(Domain::Target, info.targetVocabulary, b.getF32Type()))};
  for (int domain = 0; domain < HEDDLE_DOMAINS; domain++)
    sizes.push_back(rowBytesOf(module, static_cast<Domain>(domain)));
  assert(sizes.size() * sizeof(int64_t) == offsetof(heddle_program, weights));

  b.defineConstant("heddle_compiled_program", LLVM::Linkage::External, [&] {
    auto fields = b.numbers(sizes);
    fields.append(embed(b, {payload.weights, payload.tokenizer, payload.prefix, payload.about}));
    fields.append({b.constant(b.i64, std::ssize(variants)), b.addressOf("variants"),
                   isTrainer(module) ? emitTraining(b, module, payload) : b.null()});
    fields.push_back(emitGeneration(b, module));
    fields.append(b.numbers(attentionShape(module)));
    return b.aggregate(fields);
  });
  return host;
}

} // namespace heddle
