#include "compiler/transforms/Passes.h"
#include "dialect/ir/ModelInfo.h"
#include "dialect/ops/Functions.h"
#include "dialect/ops/Ops.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/PatternMatch.h>
#include <mlir/Transforms/RegionUtils.h>

using namespace mlir;

namespace heddle {
#define GEN_PASS_DEF_DERIVEATTENTIONMAPS
#include "compiler/transforms/Passes.h.inc"

namespace {

/// Builds the weights of one attention, with a column for each of `length` source positions.
class WeightsBuilder {
public:
  WeightsBuilder(AttentionOp op, int64_t length)
      : op(op), length(length), builder(op), location(op.getLoc()) {}

  Value build(Value source) {
    const Value values = oneHot(source);
    auto mixture = cast<AttentionOp>(builder.clone(*op));
    mixture.getValueMutable().set(values);
    mixture.getResult().setType(withWidth(op.getType(), length * op.getHeadsAttr().getInt()));
    return meanOfHeads(mixture);
  }

private:
  Value literal(OpBuilder &inside, int64_t number) {
    return arith::ConstantOp::create(inside, location,
                                     inside.getF32FloatAttr(static_cast<float>(number)));
  }

  /// The constant whose elements are their row, or their column.
  Value indices(int64_t rows, int64_t columns) {
    const Type f32 = builder.getF32Type();
    auto numbers =
        GenerateOp::create(builder, location, RankedTensorType::get({rows, columns}, f32));
    const OpBuilder::InsertionGuard guard(builder);
    Block *body = builder.createBlock(&numbers.getRegion(), {}, {f32, f32}, {location, location});
    YieldOp::create(builder, location, body->getArgument(columns == 1 ? 0 : 1));
    return numbers;
  }

  /// For each key-value head, 1 in the column of the token's position.
  Value oneHot(Value source) {
    const Value position = EmbedOp::create(builder, location, indices(length, 1),
                                           PositionsOp::create(builder, location, source));
    const Value head =
        MapOp::create(builder, location, ValueRange{position, indices(1, length)},
                      [&](OpBuilder &inside, ValueRange x) -> Value {
                        const Value here = arith::CmpFOp::create(
                            inside, location, arith::CmpFPredicate::OEQ, x[0], x[1]);
                        const Value one = literal(inside, 1), zero = literal(inside, 0);
                        return arith::SelectOp::create(inside, location, here, one, zero);
                      });
    return ConcatOp::create(builder, location, SmallVector<Value>(op.getKeyValueHeads(), head));
  }

  Value meanOfHeads(Value all) {
    SmallVector<Value> heads;
    for (int64_t first = 0; first < widthOf(all); first += length)
      heads.push_back(SliceOp::create(builder, location, all, first, length));
    return MapOp::create(builder, location, heads, [&](OpBuilder &inside, ValueRange x) -> Value {
      Value sum = x.front();
      for (const Value weight : x.drop_front())
        sum = arith::AddFOp::create(inside, location, sum, weight);
      return arith::DivFOp::create(inside, location, sum, literal(inside, std::ssize(heads)));
    });
  }

  AttentionOp op;
  int64_t length;
  OpBuilder builder;
  Location location;
};

struct DeriveAttentionMaps : impl::DeriveAttentionMapsBase<DeriveAttentionMaps> {
  void runOnOperation() override {
    func::FuncOp forward = findForward(getOperation());
    if (!forward)
      return signalPassFailure();
    IRRewriter builder(forward);
    auto attend = cast<func::FuncOp>(builder.clone(*forward));
    setRole(attend, Role::Attend);

    const int64_t length = ModelInfo::read(getOperation()).maxLength;
    SmallVector<Value> maps;
    for (AttentionOp op : llvm::to_vector(attend.getOps<AttentionOp>()))
      if (domainOf(op.getType()) == Domain::Target &&
          domainOf(op.getKey().getType()) == Domain::Source)
        maps.push_back(WeightsBuilder(op, length).build(attend.getArgument(0)));
    if (maps.empty()) {
      forward.emitError(
          "the model's target never attends to a source, so it has no attention maps");
      return signalPassFailure();
    }

    Operation *end = attend.front().getTerminator();
    builder.setInsertionPoint(end);
    const Value all = ConcatOp::create(builder, end->getLoc(), maps);
    end->setOperands(all);
    attend.setType(builder.getFunctionType(attend.getArgumentTypes(), all.getType()));
    (void)runRegionDCE(builder, attend.getBody());
  }
};

} // namespace
} // namespace heddle
