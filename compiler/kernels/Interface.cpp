#include "compiler/kernels/Interface.h"

#include "compiler/lowering/Prefetches.h"
#include "compiler/target/Layout.h"
#include "runtime/Program.h"

using Halide::Expr;
using Halide::Func;
using Halide::ImageParam;

namespace heddle {

static Size heightSize(mlir::Type type, Size::Kind kind = Size::Kind::Rows) {
  if (const auto domain = domainOf(type))
    return Size(kind, *domain);
  return heightOf(type);
}

/// The dimensions of a packed matrix, counted in `unit`: its elements, or words of several.
static std::vector<Dimension> panelDimensions(mlir::Type type, Halide::Type unit) {
  const int64_t panel = packingOf(type).getPanel(), group = packingOf(type).getGroup();
  const int64_t panels = llvm::divideCeilSigned(heightOf(type), panel);
  // With multipliers, the dimensions are the bytes of a block, the blocks and the panels.
  if (constexpr int bytes = int4_layout::blockBytes; hasMultipliers(type))
    return {
        {bytes, 1}, {panel * rowBytesOf(type) / bytes, bytes}, {panels, panel * rowBytesOf(type)}};
  const int64_t lanes =
      panel * group * cast<mlir::ShapedType>(type).getElementTypeBitWidth() / unit.bits();
  const int64_t groups = pitchOf(type) / group;
  return {{lanes, 1}, {groups, lanes}, {panels, groups * lanes}};
}

static Halide::Type elementTypeOf(mlir::Type type) {
  const mlir::Type element = cast<mlir::ShapedType>(type).getElementType();
  if (element.isInteger(8))
    return isConstant(type) ? Halide::Int(8) : Halide::UInt(8);
  // A bf16 is kept as its bits, which needs no support from any target.
  if (element.getIntOrFloatBitWidth() == 16)
    return element.isBF16() ? Halide::UInt(16) : Halide::Int(16);
  return element.isF32() ? Halide::Float(32) : Halide::Int(32);
}

static uint32_t encode(Halide::Type type) { return halide_type_t(type).as_u32(); }

Interface::Interface(mlir::func::FuncOp kernel, bool prefetches)
    : kernel(kernel), prefetches(prefetches) {
  for (int domain = 0; domain < HEDDLE_DOMAINS; domain++)
    rowCounts.emplace_back(stringifyDomain(static_cast<Domain>(domain)).str() + "_rows");
  rows = expressionOf(rowCountOf(kernel.getFunctionType()));
}

Expr Interface::rowsOf(mlir::Type type) { return expressionOf(heightSize(type)); }

Expr Interface::scalar(mlir::Value operand) {
  const unsigned index = cast<mlir::BlockArgument>(operand).getArgNumber();
  return scalars.try_emplace(index, nameOf(operand)).first->second;
}

Expr Interface::setting(mlir::Value settings, Setting which) {
  return matrix(settings)(static_cast<int>(which), 0);
}

Expr Interface::expressionOf(Size size) {
  if (size.kind == Size::Kind::Fixed)
    return static_cast<int>(size.value);
  if (size.kind == Size::Kind::Candidates)
    return candidates;
  return size.kind == Size::Kind::Rows ? Expr(rowCounts.at(size.value)) : Expr();
}

/// Tells Halide all that is known of a buffer, so that it folds into the addressing.
static void constrain(Halide::OutputImageParam buffer, const std::vector<Dimension> &dimensions,
                      llvm::function_ref<Expr(Size)> expressionOf, bool bounds = true) {
  for (const auto [index, dimension] : llvm::enumerate(dimensions)) {
    auto dim = buffer.dim(static_cast<int>(index));
    dim.set_stride(expressionOf(dimension.stride));
    if (!bounds)
      continue;
    dim.set_min(0);
    if (const Expr extent = expressionOf(dimension.extent); extent.defined())
      dim.set_extent(extent);
  }
  buffer.set_host_alignment(HEDDLE_BUFFER_ALIGNMENT);
}

ImageParam Interface::input(mlir::Value operand, Halide::Type type,
                            const std::vector<Dimension> &dimensions) {
  const unsigned index = cast<mlir::BlockArgument>(operand).getArgNumber();
  for (const auto &[argument, buffer] : llvm::zip(inputArguments, inputs))
    if (argument.value == index)
      return buffer;
  inputs.emplace_back(type, dimensions.size(), nameOf(operand));
  inputArguments.push_back({index, encode(type), dimensions});
  constrain(inputs.back(), dimensions, [&](Size size) { return expressionOf(size); });
  return inputs.back();
}

ImageParam Interface::matrix(mlir::Value operand) {
  const mlir::Type type = operand.getType();
  const int64_t pitch = pitchOf(type);
  const Size height = heightSize(type, Size::Kind::Capacity);
  return input(operand, elementTypeOf(type), {{pitch, 1}, {height, pitch}});
}

ImageParam Interface::panels(mlir::Value operand) {
  const Halide::Type element = elementTypeOf(operand.getType());
  return input(operand, element, panelDimensions(operand.getType(), element));
}

Expr Interface::load(mlir::Value operand, const Expr &column, const Expr &row) {
  const mlir::Type type = operand.getType();
  const Expr c = widthOf(type) == 1 ? 0 : column, r = heightOf(type) == 1 ? 0 : row;
  if (const PackedAttr packing = packingOf(type)) {
    const int panel = static_cast<int>(packing.getPanel());
    const int group = static_cast<int>(packing.getGroup());
    const Expr k = min(c, static_cast<int>(pitchOf(type)) - 1);
    return panels(operand)(r % panel * group + k % group, k / group, r / panel);
  }
  return matrix(operand)(c, r);
}

Expr Interface::prefetch(mlir::Value operand, const Expr &column, int count, const Expr &row) {
  if (!prefetches)
    return 0.0F;
  const ImageParam buffer = matrix(operand);
  const Expr first = row * static_cast<int>(pitchOf(operand.getType())) + column;
  Expr zero = prefetchOf(buffer, first);
  for (int line = cacheLineBytes / buffer.type().bytes(), at = line; at < count; at += line)
    zero += prefetchOf(buffer, first + at);
  // Only adding -0 changes no float, and so costs no instruction.
  return Halide::reinterpret<float>(Halide::cast<uint32_t>(zero) | Expr(0x80000000U));
}

ImageParam Interface::table(mlir::Value sequences) {
  const Size size(Size::Kind::Table, cast<SequencesType>(sequences.getType()).getSide());
  return input(sequences, Halide::Int(32), {{size, 1}});
}

Expr Interface::entry(mlir::Value sequences, const Expr &index) {
  const ImageParam entries = table(sequences);
  return entries(Halide::unsafe_promise_clamped(index, 0, entries.dim(0).extent() - 1));
}

// This makes no `unsafe_promise_clamped`, because Halide takes that for a side effect, and would
// then not hoist a test of the field out of a loop.
Expr Interface::field(mlir::Value sequences, size_t offset, const Expr &row) {
  constexpr int recordSize = sizeof(heddle_row) / sizeof(int32_t);
  return table(sequences)(row * recordSize + static_cast<int>(offset / sizeof(int32_t)));
}

Expr Interface::within(mlir::Type type, const Expr &row) {
  return Halide::unsafe_promise_clamped(row, 0, rowsOf(type) - 1);
}

void Interface::output(mlir::ValueRange results, const Func &func,
                       const std::vector<Dimension> &dimensions) {
  const auto all = kernel.front().getTerminator()->getOperands();
  outputs.push_back(func);
  for (const auto &[result, buffer] : llvm::zip_equal(results, func.output_buffers())) {
    const auto index = static_cast<unsigned>(llvm::find(all, result) - all.begin());
    outputArguments.push_back(
        {kernel.getNumArguments() + index, encode(buffer.type()), dimensions});
    // The further buffers of a Func have the bounds of its first.
    constrain(
        buffer, dimensions, [&](Size size) { return expressionOf(size); },
        result == results.front());
  }
}

void Interface::output(mlir::ValueRange results, const Func &func) {
  const mlir::Type type = results.front().getType();
  if (mlir::ShapedType::isDynamic(widthOf(type))) {
    const Size count(Size::Kind::Candidates);
    output(results, func, {{count, 1}, {heightSize(type), count}});
    return;
  }
  output(results, func, {{extentOf(type), 1}, {heightSize(type), pitchOf(type)}});
}

void Interface::outputInBlocks(mlir::ValueRange results, const Func &func, int width, int count) {
  const mlir::Type type = results.front().getType();
  output(results, func, {{width, 1}, {count, width}, {heightSize(type), pitchOf(type)}});
}

void Interface::outputPanels(mlir::Value result, const Func &func) {
  output(result, func, panelDimensions(result.getType(), func.type()));
}

std::vector<Halide::Argument> Interface::arguments() const {
  std::vector<Halide::Argument> all = {candidates, scored};
  all.insert(all.end(), rowCounts.begin(), rowCounts.end());
  llvm::append_range(all, llvm::make_second_range(scalars));
  all.insert(all.end(), inputs.begin(), inputs.end());
  return all;
}

Signature Interface::signature() const {
  Signature signature;
  signature.scalars = {Size(Size::Kind::Candidates), Size(Size::Kind::Scored)};
  for (int domain = 0; domain < HEDDLE_DOMAINS; domain++)
    signature.scalars.emplace_back(Size::Kind::Rows, static_cast<Domain>(domain));
  for (const unsigned operand : llvm::make_first_range(scalars))
    signature.scalars.emplace_back(Size::Kind::Operand, operand);
  signature.buffers = inputArguments;
  llvm::append_range(signature.buffers, outputArguments);
  return signature;
}

} // namespace heddle
