#include "compiler/kernels/Int4.h"
#include "compiler/target/Layout.h"

using Halide::Expr;

namespace heddle {

using namespace int4_layout;

Expr Int4Panels::nibble(const Expr &lane, const Expr &index, const Expr &panel) const {
  const Expr both = Halide::reinterpret<uint8_t>(
      bytes(byteOf(lane, index % groupsPerBlock), index / groupsPerBlock, panel));
  return select(index % 2 == 0, both & 15, both >> 4);
}

Expr Int4Panels::integer(const Expr &lane, const Expr &index, const Expr &panel) const {
  return Halide::reinterpret<int8_t>(nibble(lane, index, panel)) - bias;
}

Expr Int4Panels::multiplier(const Expr &output, const Expr &block, const Expr &panel) const {
  return bytes(firstMultiplier + output, block, panel);
}

Expr Int4Panels::weight(const Expr &lane, const Expr &index, const Expr &panel) const {
  return integer(lane, index, panel) * multiplier(lane / group, index / groupsPerBlock, panel);
}

Int4Kernel::Int4Kernel(LinearOp op, Interface &interface, const ProductPlan &plan)
    : plan(plan), panels{interface.panels(op.getWeight())}, parts(32 / plan.blockSumBits) {
  constexpr int length = QuantizeI4Op::block, panel = blockWidth;
  const Halide::ImageParam input = interface.matrix(op.getInput());
  const Halide::Type narrow = plan.signedInput ? Halide::UInt(32) : Halide::Int(plan.blockSumBits);
  const Halide::Type wide = Halide::Int(32);
  inBlock = Halide::RDom(0, group / parts, 0, groupsPerBlock, "in_block");
  alongRow = Halide::RDom(0, parts, 0, static_cast<int>(widthOf(op.getWeight())) / length, "along");

  if (plan.signedInput) {
    // Here it is cheaper to leave both unsigned: sum(x (nibble - 8)) = sum(x nibble) - 8 sum(x).
    integers(lane, column, block) = panels.nibble(lane, column, block);
    elements = Halide::RDom(0, length, "elements");
    inputSum = Halide::Func("input_sum");
    inputSum(column, row) = 0;
    inputSum(column, row) += Halide::cast(wide, input(column * length + elements, row));
    dots(lane, column, block, row) = Halide::cast(narrow, -bias * inputSum(column, row));
  } else {
    integers(lane, column, block) = panels.integer(lane, column, block);
    dots(lane, column, block, row) = Halide::cast(narrow, 0);
  }
  // A part of 16 bits has 16 products of at most 255 * 8 each, and so cannot overflow.
  const Expr index = column * groupsPerBlock + inBlock.y,
             element = lane * (group / parts) + inBlock.x;
  repeated(lane, column, row) = input(column * group + lane % group, row);
  dots(lane, column, block, row) +=
      Halide::cast(narrow, repeated(element, index, row)) * integers(element, index, block);

  sum(lane, block, row) = 0;
  sum(lane, block, row) +=
      Halide::cast(wide, dots(lane * parts + alongRow.x, alongRow.y, block, row)) *
      panels.multiplier(lane, alongRow.y, block);
  result = store(interface, *this, sum, panel,
                 (static_cast<int>(widthOf(op.getType())) + panel - 1) / panel);
}

} // namespace heddle
