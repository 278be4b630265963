#include "compiler/kernels/Attention.h"
#include "compiler/kernels/Math.h"
#include "compiler/kernels/Scalars.h"
#include "dialect/ir/ModelInfo.h"
#include "dialect/ir/Noise.h"
#include "runtime/Program.h"

#include <numeric>

using Halide::Expr;
using Halide::Func;
using Halide::RDom;

namespace heddle {

static_assert(ModelInfo::lengthLimit <= noiseColumnsPerHead);

PartnerKernel::PartnerKernel(AttendingOpInterface op, Interface &interface, Blocking blocking,
                             Rows rows, mlir::Value sequences)
    : blockSize(blocking.partners),
      maxLength(static_cast<int>(ModelInfo::read(op->getParentOfType<mlir::ModuleOp>()).maxLength)),
      op(op), interface(interface), rows(rows), sequences(sequences),
      heads(static_cast<int>(op.getHeads())),
      headsPerGroup(static_cast<int>(op.getHeads() / op.getKeyValueHeads())),
      dotLanes(blocking.dotLanes), widestStrip(blocking.strip), skipped(0) {
  const mlir::Value partners = rows == Rows::Queries ? op.getKey() : op.getQuery();
  const size_t span = offsetof(heddle_row, keys) +
                      static_cast<size_t>(sideOf(partners.getType())) * sizeof(heddle_span);
  position = interface.field(sequences, offsetof(heddle_row, position), row);
  list = interface.field(sequences, span + offsetof(heddle_span, first), row);
  count = interface.field(sequences, span + offsetof(heddle_span, count), row);
  if (op.getCausal() && rows == Rows::Queries) {
    count = min(count, position + 1);
  } else if (op.getCausal()) {
    skipped = position;
    count = count - skipped;
  }
  visible = RDom(0, (maxLength + blockSize - 1) / blockSize, "visible");
  visible.where(visible < (count + blockSize - 1) / blockSize);
  scores = dots("score", op.getQuery(), op.getKey());
}

Expr PartnerKernel::partnerPosition(const Expr &index) const { return skipped + index; }

Expr PartnerKernel::partnerRow(const Expr &index) {
  const mlir::Value partners = rows == Rows::Queries ? op.getKey() : op.getQuery();
  return interface.within(partners.getType(),
                          interface.entry(sequences, list + partnerPosition(index)));
}

Expr PartnerKernel::nextRowsPartner(const Expr &index) {
  const Expr next = min(row + 1, interface.rows - 1);
  const auto ofNext = [&](const Expr &x) {
    return Halide::Internal::substitute(row.name(), next, x);
  };
  return ofNext(partnerRow(min(index, count - 1)));
}

Expr PartnerKernel::fetch(mlir::Value matrix, const Expr &partner, const Expr &index, int parts) {
  if (!isCache(matrix.getType()))
    return 0.0F;
  const int width = static_cast<int>(widthOf(matrix)) / (heads / headsPerGroup);
  const int columns = (width + parts - 1) / parts;
  return interface.prefetch(matrix, block / headsPerGroup * width + index * columns, columns,
                            partner);
}

PartnerKernel::Dots PartnerKernel::dots(const std::string &name, mlir::Value ofQueries,
                                        mlir::Value ofKeys) {
  const Halide::Var head = block;
  const int width = static_cast<int>(widthOf(ofQueries)) / heads, parts = std::gcd(width, dotLanes);
  Dots d = {Func(name + "_parts"), Func(name), RDom(0, width / parts, "along"),
            RDom(0, parts, "across")};

  // The last block is filled with copies of the last partner.
  const Expr partner = partnerRow(min(partnerBlock * blockSize + lane, count - 1));
  const Expr query = rows == Rows::Queries ? row : partner;
  const Expr key = rows == Rows::Queries ? partner : row;
  const Expr c = d.along * parts + part;
  d.partial(part, lane, partnerBlock, head, row) = fetch(op.getValue(), partner);
  d.partial(part, lane, partnerBlock, head, row) +=
      interface.matrix(ofQueries)(head * width + c, query) *
      elementary::toFloat(interface.matrix(ofKeys)(head / headsPerGroup * width + c, key));
  d.total(lane, partnerBlock, head, row) = 0.0F;
  d.total(lane, partnerBlock, head, row) += d.partial(d.across, lane, partnerBlock, head, row);
  return d;
}

PartnerKernel::Mixture PartnerKernel::mix(const std::string &name, const Func &weights, int index,
                                          mlir::Value matrix) {
  // A query's head reads its group's columns; a key's sums over all heads of its group.
  const bool ofKeys = rows == Rows::Queries;
  const int width = static_cast<int>(widthOf(matrix)) / (ofKeys ? heads / headsPerGroup : heads);
  const int strip = std::gcd(width, widestStrip);
  RDom partners(0, maxLength, 0, ofKeys ? 1 : headsPerGroup, "partner");
  partners.where(partners.x < count);
  const Expr head = ofKeys ? block : block * headsPerGroup + partners.y;
  const Expr first = (ofKeys ? head / headsPerGroup : head) * width;
  const Halide::FuncRef weight = weights(partners.x % blockSize, partners.x / blockSize, head, row);

  Func sum(name);
  sum(lane, block, row) = 0.0F;
  sum(lane, block, row) +=
      (weight.size() == 1 ? Expr(weight) : weight[index]) *
          elementary::toFloat(interface.matrix(matrix)(first + lane, partnerRow(partners.x))) +
      fetch(op.getKey(), nextRowsPartner(partners.x), lane / strip, width / strip);
  return {sum, partners, width, strip};
}

Func PartnerKernel::stage(const std::string &name, const Halide::Tuple &values) {
  Func func(name);
  func(lane, partnerBlock, block, row) = undefLike(values);
  current(func) = values;
  return func;
}

Fold PartnerKernel::foldPartners(Reduction kind, const Expr &element) {
  return fold(kind, lane, blockSize, {block, row}, visible, element);
}

Halide::FuncRef PartnerKernel::current(const Func &func) const {
  return func(lane, visible, block, row);
}

Expr PartnerKernel::currentQuery() {
  return rows == Rows::Queries ? row : partnerRow(min(visible * blockSize + lane, count - 1));
}

Expr PartnerKernel::apply(mlir::Region &region) {
  const Expr own = Halide::cast<float>(position);
  const Expr other = Halide::cast<float>(partnerPosition(visible * blockSize + lane));
  return translate(region,
                   {current(scores.total), Halide::cast<float>(block),
                    rows == Rows::Queries ? own : other, rows == Rows::Queries ? other : own},
                   interface);
}

// A mask may be the lowest float there is, and must still count for more than the padding does.
Expr PartnerKernel::boundedScore() {
  constexpr float lowestScore = -1e38F;
  const Expr score = apply(op.getScore());
  return select(score < lowestScore, lowestScore, score);
}

Expr PartnerKernel::maskedLogit() {
  return select(visible * blockSize + lane < count, boundedScore(), identityOf(Reduction::Max));
}

Expr PartnerKernel::softmaxWeight(mlir::Value peak, mlir::Value total) {
  return elementary::exp(boundedScore() - statistic(peak)) / statistic(total);
}

Expr PartnerKernel::dropped(const Expr &x) {
  if (!op.getSite())
    return x;
  const Expr key = rows == Rows::Queries ? visible * blockSize + lane : position;
  return drop(x, interface.field(op.getSequences(), offsetof(heddle_row, noise), currentQuery()),
              interface.scalar(op.getSite()), block * noiseColumnsPerHead + key, op.getDropout());
}

Expr PartnerKernel::statistic(mlir::Value matrix) {
  return interface.matrix(matrix)(block, currentQuery());
}

} // namespace heddle
