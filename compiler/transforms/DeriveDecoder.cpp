#include "compiler/transforms/Passes.h"
#include "dialect/ops/Functions.h"
#include "dialect/ops/Ops.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/IR/PatternMatch.h>
#include <mlir/IR/TypeUtilities.h>
#include <mlir/Transforms/RegionUtils.h>

using namespace mlir;

namespace heddle {
#define GEN_PASS_DEF_DERIVEDECODER
#include "compiler/transforms/Passes.h.inc"

namespace {

/// The values that target tokens read from other tokens, each with the number of its cache.
using Caches = DenseMap<Value, int64_t>;

Caches findCaches(func::FuncOp forward) {
  Caches caches;
  for (HistoryOpInterface op : forward.getOps<HistoryOpInterface>()) {
    if (domainOf(op->getResultTypes().front()) != Domain::Target)
      continue;
    for (const OpOperand *operand : op.getHistory())
      caches.try_emplace(operand->get(), caches.size());
    if (isa<RecurrentOpInterface>(*op))
      caches.try_emplace(op->getResult(0), caches.size());
  }
  return caches;
}

/// Builds the function of `role`, which is `forward` without the ops of the other side. Only the
/// step has results; the others just fill caches.
func::FuncOp derive(func::FuncOp forward, Role role, const Caches &caches) {
  const Domain side = role == Role::Encode ? Domain::Source : Domain::Target;
  IRRewriter builder(forward);
  const Value original = forward.getArgument(static_cast<unsigned>(side));
  auto function = createFunction(builder, forward.getLoc(), role, original.getType());
  builder.setInsertionPointToEnd(function.addEntryBlock());
  const Value sequences = function.getArgument(0);

  IRMapping current, cached;
  current.map(original, sequences);
  for (Operation &op : forward.front().without_terminator()) {
    const Value result = op.getResult(0);
    const bool ours = isConstant(result.getType()) || sideOf(result.getType()) == side;
    if (ours) {
      auto copy = dyn_cast<HistoryOpInterface>(builder.clone(op, current));
      if (auto attention = dyn_cast_if_present<AttentionOp>(copy.getOperation()))
        attention.setRowwise(role == Role::Step);
      if (copy && side == Domain::Target)
        for (OpOperand *operand : copy.getHistory())
          operand->set(cached.lookup(op.getOperand(operand->getOperandNumber())));
    }
    if (caches.contains(result)) {
      const Type type = rowsType(cacheOf(sideOf(result.getType())), widthOf(result),
                                 getElementTypeOrSelf(result));
      Value cache = CacheOp::create(builder, op.getLoc(), type, caches.at(result));
      if (isa<RecurrentOpInterface>(op) && ours && side == Domain::Target)
        current.map(result, current.lookup(result).getDefiningOp<RecurrentOpInterface>().buildStep(
                                builder, cache));
      if (ours)
        cache = AppendOp::create(builder, op.getLoc(), current.lookup(result), cache, sequences);
      cached.map(result, cache);
    }
  }

  Operation *end = forward.front().getTerminator();
  SmallVector<Value> results;
  if (role == Role::Step) {
    const Value logits = current.lookup(end->getOperand(0));
    auto best = CandidatesOp::create(builder, end->getLoc(), logits, sequences);
    results = {best.getScores(), best.getTokens(), logits};
  }
  func::ReturnOp::create(builder, end->getLoc(), results);
  function.setType(builder.getFunctionType(sequences.getType(), ValueRange(results).getTypes()));
  (void)runRegionDCE(builder, function.getBody());
  return function;
}

struct DeriveDecoder : impl::DeriveDecoderBase<DeriveDecoder> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp forward = findForward(getOperation());
    if (!forward)
      return signalPassFailure();
    for (HistoryOpInterface op : forward.getOps<HistoryOpInterface>())
      if (failed(op.verifyCausal()))
        return signalPassFailure();

    const Caches caches = findCaches(forward);
    derive(forward, forward.getArgument(0).use_empty() ? Role::Prefill : Role::Encode, caches);
    derive(forward, Role::Step, caches);
    if (!keepForward)
      forward.erase();
  }
};

} // namespace
} // namespace heddle
