#include "compiler/kernels/Int16.h"

#include "compiler/kernels/Scalars.h"
#include "compiler/target/Layout.h"
#include "runtime/Program.h"

using Halide::Expr;
using Halide::RDom;

namespace heddle {
namespace {

constexpr int panel = blockWidth;

int panelsOf(PackOp pack) {
  return static_cast<int>(llvm::divideCeilSigned(heightOf(pack.getType()), panel));
}

Int16Columns columnsOf(const Variables &vars, mlir::Value matrix, Interface &interface) {
  // Columns wrap around, so that a schedule may take whole bands of them.
  const auto pitch = static_cast<int>(pitchOf(matrix.getType()));
  if (isActivation(matrix.getType()))
    return {vars, interface.rows, Int16OuterKernel::runLength,
            [&](const Expr &c, const Expr &r) { return interface.matrix(matrix)(c % pitch, r); }};
  const auto height = static_cast<int>(heightOf(matrix.getType()));
  return {vars, height, height, [&](const Expr &c, const Expr &r) {
            return interface.matrix(matrix)(pitch == 1 ? 0 : c, min(r, height - 1));
          }};
}

} // namespace

Expr int16Scale(const Expr &squares) {
  return strict_float(sqrt(squares + QuantizeI16Op::leastSquares) / QuantizeI16Op::norm);
}

// Adding 1.5 x 2^23 rounds to a whole number, and leaves it in the low bits.
Expr toInt16(const Expr &x, const Expr &inverseScale, const Expr &column) {
  constexpr float shifter = 0x1.8p23F;
  Expr shifted = x * inverseScale + shifter;
  if (column.defined()) {
    const Expr fraction = Halide::cast<uint32_t>(column) * Expr(QuantizeI16Op::ditherStep);
    const Expr dither = Halide::cast<float>(Halide::reinterpret<int32_t>(fraction)) * 0x1p-32F;
    shifted = strict_float(x * inverseScale + dither + shifter);
  }
  return Halide::cast<int16_t>(Halide::reinterpret<uint32_t>(shifted));
}

static Halide::Tuple scaleAndInverse(const Expr &squares) {
  return {int16Scale(squares), strict_float(1.0F / int16Scale(squares))};
}

Int16Columns::Int16Columns(const Variables &vars, const Expr &rows, int runLength, Element element)
    : Variables(vars), squares("squares"), scales("scales"), down(0, runLength, "down"),
      pairs("pairs") {
  const Expr first = block * runLength;
  down.where(down < rows - first);
  const Expr x = element(column, first + down);
  squares(column, block) = 0.0F;
  squares(column, block) += x * x;
  scales(column, block) = scaleAndInverse(squares(column, block));

  const Expr r = first + 2 * row + lane % 2;
  pairs(lane, row, block) =
      toInt16(select(r < rows, element(lane / 2, r), 0.0F), scales(lane / 2, block)[1]);
}

PackInt16RowsKernel::PackInt16RowsKernel(QuantizeI16Op op, PackOp pack, Interface &interface)
    : scale("scale"), words("words"), packed("packed"), scales("scales") {
  // A constant's padding is zero.
  const mlir::Value weight = op.getInput();
  const auto at = [&](const Expr &c) {
    const Expr x =
        interface.load(weight, c, min(row, static_cast<int>(heightOf(weight.getType())) - 1));
    return widthOf(weight) == 1 ? select(c == 0, x, 0.0F) : x;
  };
  const RDom blocks(0, static_cast<int>(llvm::divideCeilSigned(widthOf(weight), panel)), "blocks");
  const Expr x = at(blocks * panel + lane);
  squares = reduceRow(Reduction::Sum, lane, panel, {row}, blocks, x * x);
  scale(row) = scaleAndInverse(squares.total(row));

  const auto half = [&](int which) {
    const Expr value = toInt16(at(2 * column + which), scale(row)[1]);
    return Halide::cast<uint32_t>(Halide::reinterpret<uint16_t>(value));
  };
  words(column, row) = half(0) | half(1) << 16;
  packed(lane, column, block) = words(column, block * panel + lane);
  scales(lane, block, row) = scale(block * panel + lane)[0];
  interface.outputPanels(pack.getResult(), packed);
  interface.outputInBlocks(op.getScales(), scales, panel, panelsOf(pack));
}

PackInt16ColumnsKernel::PackInt16ColumnsKernel(QuantizeI16Op op, PackOp pack, Interface &interface)
    : columns(columnsOf(*this, op.getInput().getDefiningOp<TransposeOp>().getInput(), interface)),
      packed("packed"), scales("scales") {
  packed(lane, column, block) = columns.pairs(2 * block * panel + lane, column, 0);
  scales(lane, block, row) = columns.scales(block * panel + lane, 0)[0];
  interface.outputPanels(pack.getResult(), packed);
  interface.outputInBlocks(op.getScales(), scales, panel, panelsOf(pack));
}

Int16OuterKernel::Int16OuterKernel(OuterOp op, Interface &interface)
    : left(columnsOf(*this, op.getLeft(), interface)),
      right(columnsOf(*this, op.getRight(), interface)), partial("partial"),
      run(0, 2, 0, runLength / 2, "run"),
      runs(0, (interface.rows + runLength - 1) / runLength, "runs"), output("output"),
      extent(extentOf(op.getType())), height(static_cast<int>(heightOf(op.getType()))) {
  static_assert(HEDDLE_ROW_GRANULE % runLength == 0, "the last run is read whole");
  run.where(run.y < (interface.rows - block * runLength + 1) / 2);
  const auto element = [&](const Int16Columns &matrix, const Expr &c) {
    return Halide::cast<int32_t>(matrix.pairs(2 * c + run.x, run.y, block));
  };
  partial(column, row, block) = 0;
  partial(column, row, block) += element(left, row) * element(right, column);

  const Expr sum = Halide::cast<float>(partial(column, row, runs)) * right.scales(column, runs)[0];
  output(column, row) = Halide::undef<float>();
  output(column, row) += unpadded(sum * left.scales(row, runs)[0], column, op.getType());
  interface.output(op.getResult(), output);
}

} // namespace heddle
