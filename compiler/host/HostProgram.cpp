#include "compiler/host/HostCode.h"
#include "compiler/host/Record.h"
#include "compiler/target/Layout.h"
#include "compiler/transforms/MemoryPlan.h"
#include "dialect/ir/ModelInfo.h"
#include "dialect/ops/Functions.h"
#include "runtime/Program.h"

using namespace mlir;

namespace heddle {
namespace {

Record<heddle_bytes> embed(HostBuilder &b, const Embedded &piece) {
  {
    const OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToEnd(b.host.getBody());
    LLVM::GlobalOp::create(b, b.getI8Type(), /*isConstant=*/true, LLVM::Linkage::External,
                           piece.symbol, Attribute());
  }
  return record<heddle_bytes>(b, field<&heddle_bytes::data>(b.addressOf(piece.symbol)),
                              field<&heddle_bytes::size>(piece.size));
}

Record<heddle_variant> emitVariant(HostBuilder &b, ModuleOp module, const Variant &variant) {
  const auto entry = [&](Role role) {
    auto function = findFunction(module, role);
    return function && callsKernels(function) ? b.addressOf(emitFunction(b, function, variant))
                                              : b.null();
  };
  return record<heddle_variant>(b, field<&heddle_variant::isa>(b.text(variant.isa)),
                                field<&heddle_variant::encode>(entry(Role::Encode)),
                                field<&heddle_variant::step>(entry(Role::Step)),
                                field<&heddle_variant::forward>(entry(Role::Forward)),
                                field<&heddle_variant::prepare>(entry(Role::Prepare)),
                                field<&heddle_variant::evaluate>(entry(Role::Evaluate)),
                                field<&heddle_variant::gradient>(entry(Role::Gradient)),
                                field<&heddle_variant::update>(entry(Role::Update)),
                                field<&heddle_variant::prefill>(entry(Role::Prefill)),
                                field<&heddle_variant::attend>(entry(Role::Attend)));
}

/// The address of a `heddle_training`.
Value emitTraining(HostBuilder &b, ModuleOp module, const Payload &payload) {
  const ImageLayout image(module);
  const auto stages = gradientStages(findFunction(module, Role::Gradient).front());
  const auto describe = [&](const auto &parameter) {
    const RankedTensorType type = parameter.type;
    return record<heddle_parameter>(b, field<&heddle_parameter::name>(b.text(parameter.name)),
                                    field<&heddle_parameter::rank>(type.getRank()),
                                    field<&heddle_parameter::rows>(heightOf(type)),
                                    field<&heddle_parameter::columns>(widthOf(type)),
                                    field<&heddle_parameter::pitch>(pitchOf(type)),
                                    field<&heddle_parameter::offset>(parameter.offset),
                                    field<&heddle_parameter::stage>(stages.lookup(parameter.name)));
  };
  b.defineConstant("training", LLVM::Linkage::Private, [&] {
    return record<heddle_training>(
               b, field<&heddle_training::image_bytes>(image.bytes),
               field<&heddle_training::learned_bytes>(image.learnedBytes),
               field<&heddle_training::scratch_bytes>(scratchBytesOf(module)),
               field<&heddle_training::prepared_bytes>(weightOffsets(module).back()),
               field<&heddle_training::parameter_count>(image.parameters.size()),
               field<&heddle_training::parameters>(
                   recordArray(b, "parameters", image.parameters, describe)),
               field<&heddle_training::initial_values>(embed(b, payload.initialValues)),
               field<&heddle_training::folder>(embed(b, payload.folder)),
               field<&heddle_training::origin>(embed(b, payload.origin)))
        .value;
  });
  return b.addressOf("training");
}

} // namespace

OwningOpRef<ModuleOp> emitProgram(ModuleOp module, const std::vector<Variant> &variants,
                                  const runtime::Task &task, const Payload &payload) {
  module.getContext()->loadDialect<LLVM::LLVMDialect>();
  OwningOpRef<ModuleOp> host = ModuleOp::create(module.getLoc());
  HostBuilder b(*host);

  const ModelInfo info = ModelInfo::read(module);
  std::array<int64_t, HEDDLE_DOMAINS> rowBytes{};
  for (int domain = 0; domain < HEDDLE_DOMAINS; domain++)
    rowBytes[domain] = rowBytesOf(module, static_cast<Domain>(domain));
  const int64_t outputs =
      info.outputTokens.empty() ? info.targetVocabulary : std::ssize(info.outputTokens);
  const Type logits = rowsType(Domain::Target, outputs, b.getF32Type());
  // A step reads the state of the token before, which another row of the call may not have stored.
  const bool recurrent =
      module.walk([](ShiftOp) { return WalkResult::interrupt(); }).wasInterrupted();
  auto attend = findFunction(module, Role::Attend);
  const Type maps = attend ? attend.getResultTypes().front() : Type();

  b.defineConstant("heddle_compiled_program", LLVM::Linkage::External, [&] {
    const Value code = recordArray(b, "variants", variants, [&](const Variant &variant) {
      return emitVariant(b, module, variant);
    });
    const Value training = isTrainer(module) ? emitTraining(b, module, payload) : b.null();
    return record<heddle_program>(
               b, field<&heddle_program::version>(HEDDLE_PROGRAM_VERSION),
               field<&heddle_program::vocabulary>(
                   std::array{info.sourceVocabulary, info.targetVocabulary}),
               field<&heddle_program::start_token>(info.startToken),
               field<&heddle_program::end_token>(info.endToken),
               field<&heddle_program::max_length>(info.maxLength),
               field<&heddle_program::logits_pitch>(pitchOf(logits)),
               field<&heddle_program::recurrent>(recurrent),
               field<&heddle_program::row_bytes>(rowBytes),
               field<&heddle_program::weights>(embed(b, payload.weights)),
               field<&heddle_program::tokenizer>(embed(b, payload.tokenizer)),
               field<&heddle_program::about>(embed(b, payload.about)),
               field<&heddle_program::variant_count>(variants.size()),
               field<&heddle_program::variants>(code), field<&heddle_program::training>(training),
               field<&heddle_program::task>(emitTask(b, task)),
               field<&heddle_program::attention_layers>(maps ? widthOf(maps) / info.maxLength : 0),
               field<&heddle_program::attention_pitch>(maps ? pitchOf(maps) : 0),
               field<&heddle_program::output_tokens>(
                   tokenList(b, "output_tokens", info.outputTokens)))
        .value;
  });
  return host;
}

} // namespace heddle
