// The DSL functions that are one op each.
#include "frontend/dsl/Tracer.h"

#include <heddle/layers.h>
#include <heddle/order.h>

#include <cmath>

using mlir::Value;

namespace heddle {

int Tensor::width(Location location) const {
  return static_cast<int>(widthOf(Call("width", location).matrix(*this)));
}

static Tensor reduce(const char *name, Reduction kind, Tensor x, Location location) {
  Call call(name, location);
  const auto attribute = ReductionAttr::get(call.builder.getContext(), kind);
  return wrap(call.infer<ReduceOp>(call.matrix(x), {.kind = attribute}));
}

template <int>
Tensor rowSum(Tensor x, Location at) {
  return reduce("rowSum", Reduction::Sum, x, at);
}
template <int>
Tensor rowMax(Tensor x, Location at) {
  return reduce("rowMax", Reduction::Max, x, at);
}
template <int>
Tensor rowMin(Tensor x, Location at) {
  return reduce("rowMin", Reduction::Min, x, at);
}

static Tensor reduceGroups(const char *name, Reduction kind, Tensor x, int group,
                           Location location) {
  Call call(name, location);
  return wrap(call.infer<ReduceGroupsOp>(
      call.matrix(x), {.group = call.builder.getI64IntegerAttr(group),
                       .kind = ReductionAttr::get(call.builder.getContext(), kind)}));
}

template <int>
Tensor groupSum(Operand::Of<Tensor> x, Operand::Of<int> group, Location at) {
  return reduceGroups("groupSum", Reduction::Sum, x.value, group.value, at);
}
template <int>
Tensor groupMax(Operand::Of<Tensor> x, Operand::Of<int> group, Location at) {
  return reduceGroups("groupMax", Reduction::Max, x.value, group.value, at);
}
template <int>
Tensor groupMin(Operand::Of<Tensor> x, Operand::Of<int> group, Location at) {
  return reduceGroups("groupMin", Reduction::Min, x.value, group.value, at);
}

template <int>
Tensor slice(Tensor x, int first, int width, Location location) {
  Call call("slice", location);
  return wrap(
      call.infer<SliceOp>(call.matrix(x), {.first = call.builder.getI64IntegerAttr(first),
                                           .width = call.builder.getI64IntegerAttr(width)}));
}

template <int>
Tensor concat(const std::vector<Tensor> &parts, Location location) {
  Call call("concat", location);
  return wrap(
      call.infer<ConcatOp>(llvm::map_to_vector(parts, [&](Tensor x) { return call.matrix(x); })));
}

template <int>
Tensor transpose(Tensor x, Location location) {
  Call call("transpose", location);
  return wrap(call.infer<TransposeOp>(call.matrix(x)));
}

template <int>
Tensor embed(Tensor table, Indices indices, Location location) {
  Call call("embed", location);
  return wrap(call.infer<EmbedOp>({call.matrix(table), call.matrix(Tensor(indices.opaque()))}));
}

template <int>
Tensor linear(Tensor x, Tensor weight, Location location) {
  Call call("linear", location);
  return wrap(call.infer<LinearOp>({call.matrix(x), call.matrix(weight)}));
}

template <int>
Tensor dropout(Tensor x, double rate, Location location) {
  Call call("dropout", location);
  if (!isActivation(call.matrix(x).getType()))
    call.reject("needs a row for each token, but got {}", describe(call.matrix(x).getType()));
  auto op = DropoutOp::create(call.builder, call.location, call.matrix(x), llvm::APFloat(rate));
  call.check(op.verify());
  return wrap(op);
}

template <int>
Tensor attention(Tensor query, Tensor key, Tensor value, const AttentionOptions &options,
                 Location location) {
  Call call("attention", location);
  const Value queries = call.matrix(query);
  const auto score = call.traceScalars(4, [&](llvm::ArrayRef<Tensor> x) {
    if (options.score)
      return options.score({x[0], x[1], x[2], x[3]});
    const double headWidth = static_cast<double>(widthOf(queries)) / std::max(options.heads, 1);
    return Operand(x[0], location) * (1 / std::sqrt(headWidth));
  });

  const int shared = options.keyValueHeads != 0 ? options.keyValueHeads : options.heads;
  // A window that no sequence outgrows is none, so its layers can share the others' kernels.
  const bool hasWindow = options.window != 0 && (options.window < call.tracer.info.maxLength ||
                                                 options.mask != Mask::Causal);
  auto op = call.infer<AttentionOp>(
      {queries, call.matrix(key), call.matrix(value),
       call.tracer.sequences(sideOf(queries.getType()))},
      {.causal = options.mask == Mask::Causal ? call.builder.getUnitAttr() : nullptr,
       .dropout = call.builder.getF64FloatAttr(options.dropout),
       .heads = call.builder.getI64IntegerAttr(options.heads),
       .keyValueHeads = call.builder.getI64IntegerAttr(shared),
       .rowwise = nullptr,
       .window = hasWindow ? call.builder.getI64IntegerAttr(options.window) : nullptr});
  op.getScore().takeBody(*score);
  return wrap(op);
}

/// A shift or a scan, along the sequences of the side that the last of `operands` belongs to.
template <class Op>
static Tensor alongSequences(Call &call, llvm::SmallVector<Value> operands, Direction direction) {
  const mlir::Type type = operands.back().getType();
  if (!isActivation(type))
    call.reject("needs a row for each token, but got {}", describe(type));
  operands.push_back(call.tracer.sequences(sideOf(type)));
  return wrap(call.infer<Op>(
      operands,
      {.reverse = direction == Direction::Backward ? call.builder.getUnitAttr() : nullptr}));
}

template <int>
Tensor tokenShift(Operand::Of<Tensor> x, Direction direction, Location location) {
  Call call("tokenShift", location);
  return alongSequences<ShiftOp>(call, {call.matrix(x.value)}, direction);
}

template <int>
Tensor linearScan(Operand decay, Operand input, Direction direction) {
  Call call("linearScan", decay.location);
  // `where` broadcasts each of the two to their common shape.
  const Tensor decays = where(1, decay, input), inputs = where(1, input, decay);
  return alongSequences<ScanOp>(call, {call.matrix(decays), call.matrix(inputs)}, direction);
}

// Definitions link against these. See HEDDLE_OVERRIDABLE.
template Tensor rowSum(Tensor, Location);
template Tensor rowMax(Tensor, Location);
template Tensor rowMin(Tensor, Location);
template Tensor groupSum(Operand::Of<Tensor>, Operand::Of<int>, Location);
template Tensor groupMax(Operand::Of<Tensor>, Operand::Of<int>, Location);
template Tensor groupMin(Operand::Of<Tensor>, Operand::Of<int>, Location);
template Tensor slice(Tensor, int, int, Location);
template Tensor concat(const std::vector<Tensor> &, Location);
template Tensor transpose(Tensor, Location);
template Tensor embed(Tensor, Indices, Location);
template Tensor linear(Tensor, Tensor, Location);
template Tensor dropout(Tensor, double, Location);
template Tensor attention(Tensor, Tensor, Tensor, const AttentionOptions &, Location);
template Tensor tokenShift(Operand::Of<Tensor>, Direction, Location);
template Tensor linearScan(Operand, Operand, Direction);

} // namespace heddle
