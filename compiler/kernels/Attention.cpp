#include "compiler/kernels/Algorithms.h"
#include "compiler/kernels/Math.h"
#include "compiler/kernels/Scalars.h"
#include "dialect/ModelInfo.h"
#include "runtime/Program.h"

#include <numeric>

using Halide::Expr;
using Halide::RDom;

namespace heddle {

AttentionKernel::AttentionKernel(AttentionOp op, Interface &interface, Blocking blocking)
    : heads(static_cast<int>(op.getHeads())), keys(blocking.keys), partial("partial"), dot("dot"),
      logits("logits"), weights("weights"), sum("sum") {
  const Halide::Var head = block;
  const Expr group = head / static_cast<int>(op.getHeads() / op.getKeyValueHeads());
  const int keyWidth = static_cast<int>(widthOf(op.getQuery())) / heads;
  const int valueWidth = static_cast<int>(widthOf(op.getType())) / heads;
  const auto maxLength =
      static_cast<int>(ModelInfo::read(op->getParentOfType<mlir::ModuleOp>()).maxLength);

  // Where this row's keys are.
  const mlir::Value sequences = op.getSequences();
  const size_t span = offsetof(heddle_row, keys) +
                      static_cast<size_t>(sideOf(op.getKey().getType())) * sizeof(heddle_span);
  const Expr position = interface.field(sequences, offsetof(heddle_row, position), row);
  const Expr first = interface.field(sequences, span + offsetof(heddle_span, first), row);
  Expr count = interface.field(sequences, span + offsetof(heddle_span, count), row);
  if (op.getCausal())
    count = min(count, position + 1);
  const auto keyRow = [&](const Expr &j) {
    return interface.within(op.getKey().getType(), interface.entry(sequences, first + j));
  };
  keyBlocks = (maxLength + keys - 1) / keys;
  visible = RDom(0, keyBlocks, "visible");
  visible.where(visible < (count + keys - 1) / keys);

  // The last block is filled with copies of the last key, and masked below.
  parts = std::gcd(keyWidth, blocking.dotLanes);
  along = RDom(0, keyWidth / parts, "along");
  across = RDom(0, parts, "across");
  const Expr c = along * parts + part;
  partial(part, lane, keyBlock, head, row) = 0.0F;
  partial(part, lane, keyBlock, head, row) +=
      interface.matrix(op.getQuery())(head * keyWidth + c, row) *
      interface.matrix(op.getKey())(group * keyWidth + c,
                                    keyRow(min(keyBlock * keys + lane, count - 1)));
  dot(lane, keyBlock, head, row) = 0.0F;
  dot(lane, keyBlock, head, row) += partial(across, lane, keyBlock, head, row);

  const Expr j = visible * keys + lane;
  const auto real = [](const Expr &x) { return Halide::cast<float>(x); };
  const Expr score =
      translate(op.getScore(), {dot(lane, visible, head, row), real(head), real(position), real(j)},
                interface);
  logits(lane, keyBlock, head, row) = Halide::undef<float>();
  logits(lane, visible, head, row) = select(j < count, score, identityOf(Reduction::Max));

  // Softmax, with its division put off until the values have been summed.
  peak = fold(Reduction::Max, lane, keys, {head, row}, visible, logits(lane, visible, head, row));
  weights(lane, keyBlock, head, row) = Halide::undef<float>();
  weights(lane, visible, head, row) =
      elementary::exp(logits(lane, visible, head, row) - peak.total(head, row));
  total = fold(Reduction::Sum, lane, keys, {head, row}, visible, weights(lane, visible, head, row));

  key = RDom(0, maxLength, "key");
  key.where(key < count);
  sum(lane, head, row) = 0.0F;
  sum(lane, head, row) += weights(key % keys, key / keys, head, row) *
                          interface.matrix(op.getValue())(group * valueWidth + lane, keyRow(key));

  Halide::Func mean("mean");
  mean(lane, head, row) = sum(lane, head, row) * (1.0F / total.total(head, row));
  result = store(interface, *this, mean, valueWidth, heads);
}

} // namespace heddle
