#include "frontend/dsl/Trace.h"

#include "dialect/ops/Functions.h"
#include "frontend/dsl/Tracer.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/Verifier.h>
#include <nlohmann/json.hpp>

namespace heddle {

/// Bounds the tokens and positions of each side by the tables that they are looked up in.
static void measureTables(mlir::func::FuncOp forward, ModelInfo &info) {
  for (EmbedOp embed : forward.getOps<EmbedOp>()) {
    const int64_t rows = heightOf(embed.getTable().getType());
    if (embed.getIndices().getDefiningOp<PositionsOp>())
      info.maxLength = std::min(info.maxLength, rows);
    else if (domainOf(embed.getType()) == Domain::Source)
      info.sourceVocabulary = std::min(info.sourceVocabulary ? info.sourceVocabulary : rows, rows);
    else if (rows < info.targetVocabulary)
      throw Error("{}: embed: the table has {} rows, but the model predicts {} different tokens",
                  sourceLine(embed.getLoc()), rows, info.targetVocabulary);
  }
}

static void checkToken(const char *option, int64_t token, int64_t vocabulary) {
  if (token < 0 || token >= vocabulary)
    throw Error("{} is {}, but the vocabulary has {} tokens", option, token, vocabulary);
}

mlir::OwningOpRef<mlir::ModuleOp> trace(mlir::MLIRContext &context, Definition definition,
                                        const nlohmann::json &config,
                                        const std::map<std::string, std::string> &overrides,
                                        nlohmann::json *used) {
  context.loadDialect<HeddleDialect>();
  const mlir::Location unknown = mlir::UnknownLoc::get(&context);
  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(unknown);
  auto builder = mlir::OpBuilder::atBlockEnd(module->getBody());
  const llvm::SmallVector<mlir::Type> sides = {SequencesType::get(&context, Domain::Source),
                                               SequencesType::get(&context, Domain::Target)};
  auto forward = createFunction(builder, unknown, Role::Forward, sides);

  nlohmann::json read = nlohmann::json::object();
  Options options(config, overrides, read);
  Tracer tracer(*forward.addEntryBlock(), options);
  ModelInfo &info = tracer.info;
  info.startToken = options.get("decoder_start_token_id", 0);
  info.endToken = options.get("eos_token_id", 1);
  info.maxLength = options.get("max_positions", 1024);
  if (info.maxLength < 2 || info.maxLength > ModelInfo::lengthLimit)
    throw Error("max_positions is {}, but must be from 2 to {}", info.maxLength,
                ModelInfo::lengthLimit);

  Model model(tracer);
  const mlir::Value logits = mlir::Value::getFromOpaquePointer(definition(model).opaque());
  options.checkAllUsed();
  if (used)
    *used = read;
  if (!logits)
    throw Error("the definition returns a Tensor that was never given a value");
  if (domainOf(logits.getType()) != Domain::Target)
    throw Error("{}: a definition returns logits of [target tokens, vocabulary], but this is {}",
                sourceLine(logits.getLoc()), describe(logits.getType()));
  builder.setInsertionPointToEnd(&forward.front());
  mlir::func::ReturnOp::create(builder, logits.getLoc(), logits);
  forward.setType(builder.getFunctionType(sides, logits.getType()));

  info.targetVocabulary = widthOf(logits);
  measureTables(forward, info);
  checkToken("decoder_start_token_id", info.startToken, info.targetVocabulary);
  checkToken("eos_token_id", info.endToken, info.targetVocabulary);
  if (info.sourceVocabulary != 0)
    checkToken("eos_token_id", info.endToken, info.sourceVocabulary);
  info.write(*module);

  const FirstError error(&context);
  if (failed(mlir::verify(*module)))
    throw Error("{}", error.message());
  return module;
}

} // namespace heddle
